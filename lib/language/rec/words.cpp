#include "words.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/rules.hpp>
#include <tao/pegtl/utf8.hpp>

#include "hoist/support/diagnostic.hpp"
#include "hoist/support/files.hpp"
#include "hoist/support/text.hpp"

namespace hoist::pack::rec {
namespace word_grammar {

using namespace tao::pegtl;  // NOLINT(google-build-using-namespace): a grammar is written in these names
using tao::pegtl::one, tao::pegtl::seq;  // not the combinators of the same names

template <Word::Kind Kind, class Rule>
struct Emit : seq<Rule> {};

struct NameCharacter : sor<identifier_other, one<'\'', '"'>, utf8::ranges<0xC0, 0x1FFF, 0x3040, 0xD7FF>> {};
struct Keyword : sor<TAO_PEGTL_STRING("REC-SPEC"), TAO_PEGTL_STRING("END-SPEC"), TAO_PEGTL_STRING("and-if"),
                     seq<sor<TAO_PEGTL_STRING("SORTS"), TAO_PEGTL_STRING("CONS"), TAO_PEGTL_STRING("OPNS"),
                             TAO_PEGTL_STRING("VARS"), TAO_PEGTL_STRING("RULES"), TAO_PEGTL_STRING("EVAL"),
                             TAO_PEGTL_STRING("META")>,
                         not_at<NameCharacter>>> {};
struct Name : seq<not_at<one<'\'', '"'>>, plus<NameCharacter>> {};
struct Mark : sor<one<'(', ')', ',', ';', ':', '='>, TAO_PEGTL_STRING("-><-"), TAO_PEGTL_STRING("->/<-"),
                  string<'-', '>'>, string<'<', '>'>> {};
struct IncludeStart : seq<TAO_PEGTL_STRING("#include"), plus<blank>, one<'"'>> {};
struct FileName : plus<not_one<'"', '\n'>> {};
struct Include : seq<IncludeStart, at<FileName, one<'"'>>, Emit<Word::Kind::include, FileName>, one<'"'>> {};
struct Comment : seq<one<'#', '%'>, star<not_one<'\n'>>> {};
struct Text : star<sor<Emit<Word::Kind::mark, Mark>, space, Emit<Word::Kind::keyword, Keyword>,
                       Emit<Word::Kind::name, Name>, utf8::one<0xA0>, Include, Comment,
                       Emit<Word::Kind::invalid, sor<utf8::any, any>>>> {};

template <class Rule>
struct Collect : nothing<Rule> {};

template <Word::Kind Kind, class Rule>
struct Collect<Emit<Kind, Rule>> {
  template <class Input>
  static void apply(const Input& input, std::vector<Word>& words) {
    words.push_back({input.begin(), static_cast<std::uint32_t>(input.size()), Kind});
  }
};

}  // namespace word_grammar

std::string_view Word::spelling() const {
  if (text() == ";") return ",";
  if (text() == "-><-") return "=";
  return text() == "->/<-" ? "<>" : text();
}

Words::Words(const support::SourcePtr& source) {
  constexpr std::size_t most_reserved = std::size_t{1} << 24;
  words_.reserve(std::min(source->text.size() + 1, most_reserved));
  paste(source, 0);
  words_.push_back({source->text.data() + (source->text.find_last_not_of(" \t\n") + 1), 0, Word::Kind::end});
}

void Words::paste(const support::SourcePtr& source, int depth) {
  constexpr int deepest_include = 32;
  constexpr std::size_t most_includes = 1000;
  sources_.push_back(source);
  const auto first = static_cast<std::ptrdiff_t>(words_.size());
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy, tao::pegtl::eol::lf, const char*> input(
      source->text, "");
  tao::pegtl::parse<word_grammar::Text, word_grammar::Collect>(input, words_);
  const auto include =
      std::ranges::find(words_.begin() + first, words_.end(), Word::Kind::include, &Word::kind);
  const std::vector<Word> rest(include, words_.end());
  words_.erase(include, words_.end());
  for (const Word& word : rest) {
    if (word.kind != Word::Kind::include) {
      words_.push_back(word);
    } else if (depth == deepest_include || sources_.size() > most_includes) {
      throw support::InputError(place_of(word), "too many nested includes; does this file include itself?");
    } else {
      paste(read_file(beside(*source, word.text()), place_of(word)), depth + 1);
    }
  }
}

support::Place Words::place_of(const Word& word) const {
  const auto holds_word = [&](const support::SourcePtr& source) {
    const char* const text = source->text.data();
    return std::less_equal<>()(text, word.start) &&
           std::less_equal<>()(word.start, text + source->text.size());
  };
  const support::SourcePtr& source = *std::ranges::find_if(sources_, holds_word);
  return {source, static_cast<std::size_t>(word.start - source->text.data()), word.length};
}

bool Words::starts_line(std::size_t index) const {
  const support::Place place = place_of(words_[index]);
  const std::string_view before = std::string_view(place.source->text).substr(0, place.offset);
  const std::size_t last = before.find_last_not_of(" \t");
  return last == std::string_view::npos || before[last] == '\n';
}

support::SourcePtr read_file(const std::string& path, const support::Place& wanted_at) {
  std::string bytes;
  try {
    bytes = support::read_bytes(path, support::default_source_limit);
  } catch (const support::InputError& error) {
    throw support::InputError(wanted_at, error.diagnostics().front().message);
  }
  try {
    return support::decode_source(path, bytes);
  } catch (const support::InputError&) {
    // The competition's own files have accented names in their comments.
    return support::decode_source(path, support::latin1_to_utf8(bytes));
  }
}

std::string beside(const support::Source& source, std::string_view name) {
  const std::filesystem::path folder = std::filesystem::path(source.name).parent_path();
  // A bare `-` would be standard input.
  return folder.empty() && name == "-" ? "./-" : (folder / name).lexically_normal().string();
}

}  // namespace hoist::pack::rec
