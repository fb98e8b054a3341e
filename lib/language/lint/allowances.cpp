// `# hoist: allow CODE, …` silences warnings in one declaration, and `# hoist: allow-file CODE, …` in all.

#include <algorithm>
#include <map>
#include <string_view>

#include "hoist/support/nearest_name.hpp"
#include "hoist/term/tokens.hpp"
#include "lint.hpp"

namespace hoist::pack {
namespace {

const std::vector<std::string> warning_codes = {"cannot-fail",        "dead-choice",
                                                "law-arity",          "looping-rule",
                                                "looping-rules",      "narrow-alias",
                                                "not-a-wildcard",     "shadowed-clause",
                                                "shadowed-rule",      "slow-rule",
                                                "similar-symbol",     "soundness-partial",
                                                "soundness-untested", "termination-unknown",
                                                "never-applies",      "unproved",
                                                "uncalled",           "unevaluated-comparison",
                                                "unknown-function",   "untested-rule",
                                                "unused-function",    "unused-parameter",
                                                "unused-rule",        "unused-variable"};

struct Allowance {
  /// Of the code, in its comment.
  support::Place place;
  /// The bytes that it covers; none if it stands by no declaration.
  std::size_t from = 0;
  std::size_t to = 0;
};

/// Takes the next word off the front of `text`; empty if there is none.
std::string_view take_word(std::string_view& text) {
  constexpr std::string_view gaps = " \t,";
  text.remove_prefix(std::min(text.find_first_not_of(gaps), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(gaps));
  text.remove_prefix(word.size());
  return word;
}

class AllowanceReader {
 public:
  explicit AllowanceReader(const Pack& pack) : pack_(pack) {}

  std::vector<Allowance> read() {
    const std::string_view text = pack_.source->text;
    if (text.find("hoist:") == std::string_view::npos) return {};
    find_declarations();
    // Only the text between tokens can hold a comment.
    term::Tokens tokens(pack_.source);
    for (std::size_t start = 0;;) {
      const term::Token& token = tokens.next();
      const bool is_last = token.kind == term::TokenKind::end;
      read_gap(start, is_last ? text.size() : token.offset);
      if (is_last) return std::move(found_);
      start = token.offset + token.length;
    }
  }

 private:
  void find_declarations() {
    const auto add = [&](const support::Place& place) { ends_[place.offset] = place.offset + place.length; };
    for (const Definition& definition : pack_.definitions) add(definition.extent);
    for (const Clause& clause : pack_.clauses) add(clause.extent);
    for (const Test& test : pack_.tests) add(test.place);
    for (const Meaning& meaning : pack_.meanings) add(meaning.place);
    for (const Sample& sample : pack_.samples) add(sample.place);
  }

  void read_gap(std::size_t start, std::size_t end) {
    const std::string_view gap = std::string_view(pack_.source->text).substr(start, end - start);
    for (std::size_t mark = gap.find('#'); mark != std::string_view::npos;) {
      const std::size_t line_end = std::min(gap.find('\n', mark), gap.size());
      const bool ends_a_line = start != 0 && gap.find('\n') >= mark;
      read_comment(gap.substr(mark + 1, line_end - mark - 1), ends_a_line ? start - 1 : end);
      mark = gap.find('#', line_end);
    }
  }

  /// `neighbour` is a byte of the token that the comment belongs to.
  void read_comment(std::string_view comment, std::size_t neighbour) {
    if (take_word(comment) != "hoist:") return;
    const std::string_view verb = take_word(comment);
    Allowance allowance;
    if (verb == "allow-file") {
      allowance.to = pack_.source->text.size();
    } else if (verb != "allow") {
      return;
    } else if (auto after = ends_.upper_bound(neighbour);
               after != ends_.begin() && neighbour < (--after)->second) {
      allowance.from = after->first;
      allowance.to = after->second;
    }
    // A reason may follow, after a second `#`.
    comment = comment.substr(0, comment.find('#'));
    for (std::string_view code = take_word(comment); !code.empty(); code = take_word(comment)) {
      allowance.place = {pack_.source, static_cast<std::size_t>(code.data() - pack_.source->text.data()),
                         code.size()};
      found_.push_back(allowance);
    }
  }

  const Pack& pack_;
  /// From the start of each declaration to its end.
  std::map<std::size_t, std::size_t> ends_;
  std::vector<Allowance> found_;
};

std::string advice_on_code(const std::string& code) {
  const std::string nearest = support::did_you_mean(code, warning_codes);
  return nearest.empty() ? "'hoist check --json' gives the code of each warning; an error cannot be silenced"
                         : nearest;
}

}  // namespace

void detail::lint_allowances(Inspection& inspection) {
  for (const std::string& code : inspection.options.allowed) {
    if (std::ranges::count(warning_codes, code) == 0)
      throw support::InputError({}, "no warning has the code '" + code + "'", advice_on_code(code));
  }
  for (const Allowance& allowance : AllowanceReader(inspection.pack).read()) {
    const std::string code(allowance.place.text());
    if (std::ranges::count(warning_codes, code) == 0) {
      inspection.warn("bad-allowance", allowance.place, "no warning has the code '" + code + "'",
                      advice_on_code(code));
    } else if (allowance.to == 0) {
      inspection.warn("bad-allowance", allowance.place,
                      "this comment stands by no rule, strategy, clause or test",
                      "move it to one, or write 'allow-file' for 'allow'");
    }
  }
}

void remove_allowed(const Pack& pack, const CheckOptions& options, std::vector<Finding>& findings) {
  const std::vector<Allowance> allowances = AllowanceReader(pack).read();
  std::erase_if(findings, [&](const Finding& finding) {
    const support::Place& place = finding.diagnostic.place;
    const auto covers = [&](const Allowance& allowance) {
      return place.source == pack.source && allowance.from <= place.offset && place.offset < allowance.to &&
             allowance.place.text() == finding.code;
    };
    return finding.diagnostic.severity != support::Severity::error && finding.code != "bad-allowance" &&
           (std::ranges::count(options.allowed, finding.code) != 0 ||
            std::ranges::any_of(allowances, covers));
  });
}

}  // namespace hoist::pack
