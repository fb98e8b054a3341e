#include "words.hpp"

#include <algorithm>
#include <filesystem>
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
struct Name : sor<TAO_PEGTL_STRING("REC-SPEC"), TAO_PEGTL_STRING("END-SPEC"), TAO_PEGTL_STRING("and-if"),
                  seq<not_at<one<'\'', '"'>>, plus<NameCharacter>>> {};
struct Mark : sor<one<'(', ')', ',', ';', ':', '='>, TAO_PEGTL_STRING("-><-"), TAO_PEGTL_STRING("->/<-"),
                  string<'-', '>'>, string<'<', '>'>> {};
struct IncludeStart : seq<TAO_PEGTL_STRING("#include"), plus<blank>, one<'"'>> {};
struct FileName : plus<not_one<'"', '\n'>> {};
struct Include : seq<IncludeStart, at<FileName, one<'"'>>, Emit<Word::Kind::include, FileName>, one<'"'>> {};
struct Comment : seq<one<'#', '%'>, star<not_one<'\n'>>> {};
struct Text : star<sor<Emit<Word::Kind::name, Name>, Emit<Word::Kind::mark, Mark>, space, utf8::one<0xA0>,
                       Include, Comment, Emit<Word::Kind::invalid, sor<utf8::any, any>>>> {};

template <class Rule>
struct Collect : nothing<Rule> {};

template <Word::Kind Kind, class Rule>
struct Collect<Emit<Kind, Rule>> {
  template <class Input>
  static void apply(const Input& input, const support::SourcePtr& source, std::vector<Word>& words) {
    const auto offset = static_cast<std::size_t>(input.begin() - source->text.data());
    const std::size_t gap = words.empty() ? 0 : words.back().place.offset;
    const bool starts_line =
        std::string_view(source->text).substr(gap, offset - gap).find('\n') != std::string::npos;
    std::string_view text = input.string_view();
    if (text == ";") text = ",";
    if (text == "-><-") text = "=";
    if (text == "->/<-") text = "<>";
    words.push_back({Kind, starts_line, text, {source, offset, input.size()}});
  }
};

}  // namespace word_grammar

namespace {

void paste_words(const support::SourcePtr& source, int depth, int& pastes_left, std::vector<Word>& all) {
  constexpr int deepest_include = 32;
  constexpr std::size_t most_reserved = std::size_t{1} << 22;
  std::vector<Word> words;
  words.reserve(std::min(source->text.size() + 1, most_reserved));
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy, tao::pegtl::eol::lf, const char*> input(
      source->text, "");
  tao::pegtl::parse<word_grammar::Text, word_grammar::Collect>(input, source, words);
  if (all.empty() && std::ranges::count(words, Word::Kind::include, &Word::kind) == 0) return all.swap(words);
  for (Word& word : words) {
    if (word.kind != Word::Kind::include) {
      all.push_back(std::move(word));
    } else if (depth == deepest_include || pastes_left-- == 0) {
      throw support::InputError(word.place, "too many nested includes; does this file include itself?");
    } else {
      paste_words(read_file(beside(*source, word.text), word.place), depth + 1, pastes_left, all);
    }
  }
}

}  // namespace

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

std::vector<Word> split_words(const support::SourcePtr& source) {
  std::vector<Word> words;
  int pastes_left = 1000;
  paste_words(source, 0, pastes_left, words);
  const std::size_t end = source->text.find_last_not_of(" \t\n") + 1;
  words.push_back({Word::Kind::end, true, "", {source, end, 0}});
  return words;
}

}  // namespace hoist::pack::rec
