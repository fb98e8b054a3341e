#pragma once

/// \file
/// A pack as it was written. In the terms of a definition with parameters, those are loose variables,
/// the last parameter being index 0: print such a term with `PrintOptions::scope = parameters`.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hoist/match/rule.hpp"
#include "hoist/support/source.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

/// A strategy expression, or an argument in one.
struct Expression {
  /// The kinds of expression.
  enum class Form : std::uint8_t {
    call,        ///< `name`, `pack.name(operands…)`. As an argument it may also stand for a term.
    sequence,    ///< `a ; b ; …`
    choice,      ///< `a <+ b <+ …`
    term,        ///< an argument that can only be a term
    congruence,  ///< `@name(operands…)`: a strategy for each child of that symbol's node
  };

  /// Which kind it is.
  Form form = Form::call;
  /// The `pack` of `pack.name`, or empty.
  std::string qualifier;
  /// The name of a call, or the symbol of a congruence.
  std::string name;
  /// The arguments of a call, or the parts of any other form.
  std::vector<Expression> operands;
  /// The term, if the form is `term`.
  Term term;
  /// Where the whole was written.
  support::Place place;
  /// Where a call's name was written.
  support::Place name_place = {};
  /// Where a call's qualifier was written.
  support::Place qualifier_place = {};
  /// A call's options, `saturate{nodes: 100}(r)`, as `Term::attributes` gives them.
  std::vector<Term> attributes = {};
};

/// The values for which a rule claims to hold: `for reals`, `assume integers`.
enum class Domain : std::uint8_t {
  all,       ///< integers and floats
  integers,  ///< `for integers`
  floats,    ///< `for floats`
  reals,     ///< `for reals`, which ignores rounding
};

struct Pack;

/// The declaration of a rule or a strategy.
struct Definition {
  /// What a definition declares.
  enum class Kind : std::uint8_t {
    rule,      ///< `rule name: left => right`
    strategy,  ///< `strategy name = body`
  };

  /// What it declares.
  Kind kind = Kind::rule;
  /// Its body is in C++: `native rule name`.
  bool native = false;
  /// The name that it declares.
  std::string name;
  /// The names of its parameters. A variadic native's last one ends in `...`.
  std::vector<std::string> parameters;
  /// The `##` lines above it, without the marks.
  std::string comment;
  /// Where its name was written.
  support::Place place;
  /// Where the whole declaration was written.
  support::Place extent;
  /// The pack that it is in.
  const Pack* pack = nullptr;

  /// A rule's left side.
  Term left;
  /// A rule's right side.
  Term right;
  /// Where the left side was written.
  support::Place left_place;
  /// Where the right side was written.
  support::Place right_place;
  /// The clauses of a rule's `where`, in order.
  std::vector<Condition> conditions;
  /// The values for which a rule claims to hold.
  Domain domain = Domain::all;

  /// A strategy's expression.
  Expression body;

  /// Where each parameter was named.
  std::vector<support::Place> parameter_places = {};
  /// In a `Draft`, a syntax error cut it short: a term that was not read to its end is null.
  bool broken = false;

  /// Whether it declares a rule.
  [[nodiscard]] bool is_rule() const { return kind == Kind::rule; }
};

/// `function name(…) = right`, `analysis …`, `merge …`, or `claim name(…): right`.
struct Clause {
  /// The word that opens a clause.
  enum class Kind : std::uint8_t {
    function,  ///< a clause of a helper for conditions
    analysis,  ///< a clause of a fact about a subterm
    merge,     ///< the fact of an e-class, from those of two of its terms
    claim,     ///< what the facts of an analysis mean
  };

  /// The word that opens it.
  Kind kind = Kind::function;
  /// The function or the analysis that it belongs to.
  std::string name;
  /// The `##` lines above it, without the marks.
  std::string comment;
  /// Where its name was written.
  support::Place place;
  /// Where the whole declaration was written.
  support::Place extent;
  /// The pack that it is in.
  const Pack* pack = nullptr;
  /// A call of `name` on patterns: one for an analysis or a claim, two for a merge.
  Term left;
  /// Its value; for a claim, what is claimed.
  Term right;
  /// The clauses of its `where`, in order.
  std::vector<Condition> conditions;
  /// The values for which it claims to hold.
  Domain domain = Domain::all;
  /// In a `Draft`, a syntax error cut it short.
  bool broken = false;
};

/// `test strategy: input => expected`, or `test strategy: input fails`. In `test $(e) => expected`, the input
/// is the computed form, and the strategy is `id`.
struct Test {
  /// The strategy that is tested.
  Expression strategy;
  /// The term that the strategy is applied to.
  Term input;
  /// The result that it must give, or null if it must fail.
  Term expected;
  /// Where the test was written.
  support::Place place;
  /// In a `Draft`, a syntax error cut it short.
  bool broken = false;
};

/// `meaning clamp(?x, ?lo, ?hi) = max(min(?x, ?hi), ?lo)`.
struct Meaning {
  /// The symbol that is defined, with its parameters.
  Term left;
  /// Its value, in terms of known symbols.
  Term right;
  /// Where it was written.
  support::Place place;
  /// In a `Draft`, a syntax error cut it short.
  bool broken = false;
};

/// `sample ?p, ?q: [a, b]`: the terms that `check --sound` draws for variables of these names.
struct Sample {
  /// The names of the variables, without the `?`.
  std::vector<std::string> variables;
  /// A list, which may hold pattern variables.
  Term choices;
  /// Where it was written.
  support::Place place;
  /// Where each variable was named.
  std::vector<support::Place> variable_places = {};
  /// In a `Draft`, a syntax error cut it short.
  bool broken = false;
  /// `sample ?x: 0..255`: the choices are the two ends, which both count.
  bool is_range = false;
};

/// One name or path of an `import`.
struct Import {
  /// A pack's name, or a path from the importing file's folder.
  std::string target;
  /// Whether the target is a path in quotes.
  bool is_path = false;
  /// Where it was written.
  support::Place place;
  /// The imported pack. It is set when the importing one is loaded.
  const Pack* pack = nullptr;
};

/// A pack as it was written. `Library::load` and `read_draft` give one.
struct Pack {
  /// The file's name without its folder and `.hoist`.
  std::string name;
  /// Whether it came from the `Registry`, and not from a file or a text.
  bool builtin = false;
  /// Its text.
  support::SourcePtr source;
  /// The `##` lines that open the file, if a blank line or an import follows them.
  std::string comment;
  /// Its imports, in order.
  std::vector<Import> imports;
  /// The laws that its `operator` declarations give.
  std::vector<Laws> laws;
  /// Its rules and strategies, in order.
  std::vector<Definition> definitions;
  /// Its tests, in order.
  std::vector<Test> tests;
  /// Its `meaning` declarations, in order.
  std::vector<Meaning> meanings;
  /// Its `sample` declarations, in order.
  std::vector<Sample> samples;
  /// Where the symbol of each of `laws` is named.
  std::vector<support::Place> law_places = {};
  /// Where the nodes of its terms were written.
  std::shared_ptr<term::SourceMap> places = std::make_shared<term::SourceMap>();
  /// The clauses of its functions and analyses, in order.
  std::vector<Clause> clauses = {};

  /// Where a node of one of its terms was written; nowhere for any other node, even an equal one.
  [[nodiscard]] support::Place place_of(const Term& part) const {
    return places->find(part).value_or(support::Place());
  }
};

}  // namespace hoist::pack
