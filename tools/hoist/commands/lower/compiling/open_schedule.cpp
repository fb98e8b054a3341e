#include "open_schedule.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <hoist/support/diagnostic.hpp>

namespace hoist::cli {
namespace {

constexpr std::string_view choice_opening = "choose(";
constexpr std::size_t max_choice_depth = 100;

/// The length of the string, quoted name, comment, word or sign that `text` starts with.
std::size_t token_length(std::string_view text) {
  const auto is_word_part = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
  };
  std::size_t length = 1;
  if (text[0] == '#') return std::min(text.find('\n'), text.size());
  if (text[0] == '"' || text[0] == '`') {
    while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  while (is_word_part(text[0]) && length < text.size() && is_word_part(text[length])) ++length;
  return length;
}

int bracket_change(char sign) {
  return sign == '(' || sign == '[' || sign == '{' ? 1 : sign == ')' || sign == ']' || sign == '}' ? -1 : 0;
}

/// Whether an operator stands outside all brackets, so that the text needs them as an operand.
bool is_compound(std::string_view text) {
  for (int brackets = 0; !text.empty(); text.remove_prefix(token_length(text))) {
    brackets += bracket_change(text[0]);
    if (brackets == 0 && std::string_view(";+-*/").find(text[0]) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

OpenSchedule::OpenSchedule(std::string_view text) : pieces_(read(text, 0)) {}

/// Inside a choice, stops at the comma or the bracket that ends the option.
std::vector<OpenSchedule::Piece> OpenSchedule::read(std::string_view& rest, std::size_t depth) {
  if (depth > max_choice_depth) throw support::InputError("the schedule's choices nest too deep");
  std::vector<Piece> pieces(1);
  for (int brackets = 0; !rest.empty();) {
    if (depth > 0 && brackets == 0 && (rest[0] == ',' || rest[0] == ')')) return pieces;
    if (!rest.starts_with(choice_opening)) {
      const std::string_view token = rest.substr(0, token_length(rest));
      brackets += bracket_change(token[0]);
      if (token[0] != '#') pieces.back().text += token;
      rest.remove_prefix(token.size());
      continue;
    }
    Piece& piece = pieces.back();
    piece.choice = options_.size();
    options_.push_back(0);
    for (rest.remove_prefix(choice_opening.size() - 1); rest[0] != ')';) {
      rest.remove_prefix(std::min(rest.find_first_not_of(" \n", 1), rest.size()));
      if (rest.starts_with(',') || rest.starts_with(')'))
        throw support::InputError("a 'choose' in the schedule has an empty option");
      piece.options.push_back(read(rest, depth + 1));
    }
    rest.remove_prefix(1);
    options_[piece.choice] = piece.options.size();
    pieces.emplace_back();
  }
  if (depth > 0) throw support::InputError("a 'choose(' in the schedule has no ')'");
  return pieces;
}

std::string OpenSchedule::closed(const Picks& picks) const { return closed(pieces_, picks); }

std::string OpenSchedule::closed(const std::vector<Piece>& pieces, const Picks& picks) {
  std::string text;
  for (const Piece& piece : pieces) {
    text += piece.text;
    if (piece.options.empty()) continue;
    const std::string option = closed(piece.options[picks[piece.choice]], picks);
    text += is_compound(option) ? "(" + option + ")" : option;
  }
  return text;
}

ScheduleSearch::ScheduleSearch(std::vector<std::size_t> options)
    : options_(std::move(options)), best_(options_.size()) {}

std::optional<OpenSchedule::Picks> ScheduleSearch::next() {
  for (std::size_t changes = 0; changes <= options_.size(); ++changes) {
    OpenSchedule::Picks picks = best_;
    if (find_untried(picks, 0, changes)) return picks;
  }
  return std::nullopt;
}

bool ScheduleSearch::find_untried(OpenSchedule::Picks& picks, std::size_t from, std::size_t changes) {
  if (changes == 0) return tried_.insert(picks).second;
  // Starting each time from another choice gives every one its turn, however short the search is.
  const std::size_t count = picks.size() - from;
  for (std::size_t turn = 0; turn < count; ++turn) {
    const std::size_t choice = from + (turn + tried_.size() - 1) % count;
    for (picks[choice] = 0; picks[choice] < options_[choice]; ++picks[choice]) {
      if (picks[choice] != best_[choice] && find_untried(picks, choice + 1, changes - 1)) return true;
    }
    picks[choice] = best_[choice];
  }
  return false;
}

}  // namespace hoist::cli
