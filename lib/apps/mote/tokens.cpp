#include "tokens.hpp"

#include <algorithm>
#include <tao/pegtl.hpp>

// Outside `hoist`, whose combinators have some of PEGTL's names.
namespace {
namespace mote_lexical {

using namespace tao::pegtl;

struct Gap : star<sor<one<' ', '\t', '\f'>, seq<one<'\\'>, star<blank>, one<'\n'>>,
                      seq<one<'#'>, star<not_one<'\n'>>>>> {};
struct Word : list<identifier, two<':'>> {};
// As in C, a number runs on through any letters, so that `12abc` is one bad token.
struct Numeral
    : seq<opt<one<'.'>>, digit, star<sor<seq<one<'e', 'E'>, one<'+', '-'>>, identifier_other, one<'.'>>>> {};
struct Hexadecimal : seq<one<'0'>, one<'x', 'X'>, star<identifier_other>> {};
template <char Quote>
struct Quoted
    : sor<seq<three<Quote>, until<three<Quote>, sor<seq<one<'\\'>, any>, any>>>,
          seq<not_at<three<Quote>>, one<Quote>, until<one<Quote>, sor<seq<one<'\\'>, any>, not_one<'\n'>>>>> {
};
struct Sign : sor<string<'(', '*', ')'>, string<'-', '>'>, two<'&'>, two<'|'>,
                  seq<sor<two<'*'>, two<'/'>, two<'<'>, two<'>'>,
                          one<'+', '-', '*', '/', '%', '&', '|', '^', '<', '>', '=', '!'>>,
                      opt<one<'='>>>,
                  one<'(', ')', '[', ']', '{', '}', ',', ':', ';', '.', '~', '@'>> {};

/// The length of the match at the start of `text`; 0 if there is none.
template <class Rule>
std::size_t match_length(std::string_view text) {
  memory_input<tracking_mode::lazy, eol::lf, const char*> input(text.data(), text.size(), "");
  return parse<Rule>(input) ? static_cast<std::size_t>(input.current() - text.data()) : 0;
}

using Number = sor<Hexadecimal, Numeral>;
using String = sor<Quoted<'"'>, Quoted<'\''>>;

}  // namespace mote_lexical
}  // namespace

namespace hoist::mote::detail {
namespace {

class Tokenizer {
 public:
  explicit Tokenizer(const support::SourcePtr& source) : source_(source), text_(source->text) {}

  std::vector<Token> run() && {
    while (at_ < text_.size()) line();
    if (!open_.empty())
      fail(open_.back().offset, in_quotes(std::string(open_.back().text)) + " is never closed");
    end_statement();
    for (; indents_.size() > 1; indents_.pop_back()) mark(TokenKind::dedent, at_);
    mark(TokenKind::end, at_);
    return std::move(tokens_);
  }

 private:
  [[noreturn]] void fail(std::size_t offset, const std::string& message, const std::string& fix = {}) const {
    throw InputError({source_, offset, 1}, message, fix);
  }

  void mark(TokenKind kind, std::size_t offset) { tokens_.push_back({kind, {}, offset}); }

  void end_statement() {
    if (!tokens_.empty()) mark(TokenKind::newline, tokens_.back().offset + tokens_.back().text.size());
  }

  bool skip_to_token() {
    at_ += mote_lexical::match_length<mote_lexical::Gap>(text_.substr(at_));
    return at_ < text_.size() && text_[at_] != '\n';
  }

  void line() {
    const std::string_view rest = text_.substr(at_);
    const std::string_view indentation = rest.substr(0, rest.find_first_not_of(" \t"));
    for (bool is_first = true; skip_to_token(); is_first = false) {
      const Token token = read_token();
      if (is_first && !continues(token, indentation)) begin_statement(indentation, token.offset);
      match_bracket(token);
      tokens_.push_back(token);
    }
    at_ = std::min(at_ + 1, text_.size());
  }

  static bool is_operator(const Token& token) {
    if (token.kind == TokenKind::word) return token.text == "and" || token.text == "or";
    return token.kind == TokenKind::sign &&
           (token.text == "(*)" ||
            std::string_view("+-*/%&|^<>=").find(token.text.back()) != std::string_view::npos);
  }

  [[nodiscard]] bool continues(const Token& first, std::string_view indentation) const {
    if (tokens_.empty()) return false;
    if (!open_.empty()) return true;
    // Requiring a deeper line keeps a forgotten operand from swallowing the next statement.
    return indentation.size() > indents_.back().size() && (is_operator(tokens_.back()) || is_operator(first));
  }

  void begin_statement(std::string_view indentation, std::size_t offset) {
    end_statement();
    if (indentation.size() > indents_.back().size() && indentation.starts_with(indents_.back())) {
      indents_.push_back(indentation);
      return mark(TokenKind::indent, offset);
    }
    if (std::ranges::find(indents_, indentation) == indents_.end()) {
      const bool mixed = !indents_.back().starts_with(indentation);
      fail(offset, mixed ? "the indentation mixes tabs and spaces" : "the indentation matches no outer block",
           "indent the lines of a block in the same way");
    }
    for (; indents_.back() != indentation; indents_.pop_back()) mark(TokenKind::dedent, offset);
  }

  void match_bracket(const Token& token) {
    if (token.kind != TokenKind::sign || token.text.size() != 1) return;
    constexpr std::string_view opening = "([{";
    if (opening.find(token.text[0]) != std::string_view::npos) return open_.push_back(token);
    const std::size_t kind = std::string_view(")]}").find(token.text[0]);
    if (kind == std::string_view::npos) return;
    if (open_.empty() || open_.back().text[0] != opening[kind]) {
      fail(token.offset, in_quotes(std::string(token.text)) + " has no matching '" + opening[kind] + "'");
    }
    open_.pop_back();
  }

  Token read_token() {
    using mote_lexical::match_length;
    const std::string_view rest = text_.substr(at_);
    TokenKind kind = TokenKind::word;
    std::size_t length = match_length<mote_lexical::Word>(rest);
    const auto otherwise = [&](TokenKind other, std::size_t (*matcher)(std::string_view)) {
      if (length > 0) return;
      kind = other;
      length = matcher(rest);
    };
    otherwise(TokenKind::number, match_length<mote_lexical::Number>);
    otherwise(TokenKind::string, match_length<mote_lexical::String>);
    otherwise(TokenKind::sign, match_length<mote_lexical::Sign>);
    if (length == 0)
      fail(at_, rest[0] == '"' || rest[0] == '\''
                    ? "the string is never closed"
                    : "unexpected character: outside strings and comments, code is plain ASCII");
    at_ += length;
    return {kind, rest.substr(0, length), at_ - length};
  }

  support::SourcePtr source_;
  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<std::string_view> indents_ = {""};
  std::vector<Token> open_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const support::SourcePtr& source) { return Tokenizer(source).run(); }

}  // namespace hoist::mote::detail
