// Works out a node's form from a printer that only prints whole subterms.
#include <algorithm>
#include <cctype>
#include <optional>

#include <hoist/trace/codec.hpp>

namespace hoist::trace::detail {
namespace {

bool is_word_byte(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return std::isalnum(value) != 0 || byte == '_' || value >= 0x80;
}

/// The last place of `part` that does not split a word.
std::size_t find_last_whole(std::string_view text, std::string_view part) {
  if (part.empty()) return text.size();
  for (std::size_t at = text.rfind(part); at != std::string_view::npos; at = text.rfind(part, at - 1)) {
    const std::size_t end = at + part.size();
    const bool splits_start = at > 0 && is_word_byte(text[at - 1]) && is_word_byte(part.front());
    const bool splits_end = end < text.size() && is_word_byte(text[end]) && is_word_byte(part.back());
    if (!splits_start && !splits_end) return at;
    if (at == 0) break;
  }
  return std::string_view::npos;
}

/// The text around the children. The search goes from the right, since a node's own names come first.
std::optional<std::vector<std::string>> pieces_around(std::string_view text,
                                                      std::span<const std::string> children) {
  std::vector<std::string> pieces(children.size() + 1);
  for (std::size_t index = children.size(); index-- > 0;) {
    const std::size_t at = find_last_whole(text, children[index]);
    if (at == std::string_view::npos) return std::nullopt;
    pieces[index + 1] = text.substr(at + children[index].size());
    text = text.substr(0, at);
  }
  pieces.front() = text;
  return pieces;
}

/// The first word, or else the first run of signs.
std::string label_among(const std::vector<std::string>& pieces) {
  const auto is_sign = [](char byte) {
    return std::string_view(" \n\t(),").find(byte) == std::string_view::npos;
  };
  for (const auto belongs : {+is_word_byte, +is_sign}) {
    for (const std::string& piece : pieces) {
      const auto start = std::find_if(piece.begin(), piece.end(), belongs);
      if (start != piece.end()) return {start, std::find_if_not(start, piece.end(), belongs)};
    }
  }
  return {};
}

/// The printer's parentheses suited the children of the moment. An operator's form must suit any, so it
/// drops them, and asks for them around every operand that is an operator too.
void generalise_operator(Form& form) {
  std::vector<std::string> bare = form.text;
  for (std::size_t index = 0; index + 1 < bare.size(); ++index) {
    if (!bare[index].ends_with('(') || !bare[index + 1].starts_with(')')) continue;
    bare[index].pop_back();
    bare[index + 1].erase(0, 1);
  }
  const auto is_operator_text = [](const std::string& piece) {
    return std::ranges::none_of(piece, is_word_byte) && piece.find_first_of("()[]{};") == std::string::npos;
  };
  const bool has_sign = std::ranges::any_of(bare, [](const std::string& piece) { return !piece.empty(); });
  if (has_sign && std::ranges::all_of(bare, is_operator_text)) {
    form.text = std::move(bare);
    form.operands.assign(form.text.size() - 1, 2);
    form.precedence = 1;
  } else if (form.text.back().empty()) {
    form.precedence = 0;
  }
}

}  // namespace

Form infer_form(std::string_view text, std::span<const std::string> children) {
  if (children.empty()) return {.label = std::string(text)};
  std::optional<std::vector<std::string>> pieces = pieces_around(text, children);
  if (!pieces) return {.label = label_among({std::string(text)})};
  Form form{.label = label_among(*pieces), .text = std::move(*pieces)};
  generalise_operator(form);
  return form;
}

}  // namespace hoist::trace::detail
