#pragma once

// A pack as it was written. In the terms of a definition with parameters, those are loose variables,
// the last parameter being index 0: print such a term with `PrintOptions::scope = parameters`.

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
  enum class Form : std::uint8_t {
    call,        ///< `name`, `pack.name(operands…)`. As an argument it may also stand for a term.
    sequence,    ///< `a ; b ; …`
    choice,      ///< `a <+ b <+ …`
    term,        ///< an argument that can only be a term
    congruence,  ///< `@name(operands…)`: a strategy for each child of that symbol's node
  };

  Form form = Form::call;
  std::string qualifier;
  std::string name;
  std::vector<Expression> operands;
  Term term;
  /// Of the whole, and of a call's name and qualifier.
  support::Place place;
  support::Place name_place = {};
  support::Place qualifier_place = {};
  /// A call's options, `saturate{nodes: 100}(r)`, as `Term::attributes` gives them.
  std::vector<Term> attributes = {};
};

/// The values for which a rule claims to hold: `for reals`, `assume integers`.
enum class Domain : std::uint8_t { all, integers, floats, reals };

struct Pack;

struct Definition {
  enum class Kind : std::uint8_t { rule, strategy };

  Kind kind = Kind::rule;
  /// Its body is in C++: `native rule name`.
  bool native = false;
  std::string name;
  /// A variadic native's last one ends in `...`.
  std::vector<std::string> parameters;
  /// The `##` lines above it, without the marks.
  std::string comment;
  /// Of its name, and of the whole declaration.
  support::Place place;
  support::Place extent;
  const Pack* pack = nullptr;

  /// A rule's.
  Term left;
  Term right;
  support::Place left_place;
  support::Place right_place;
  std::vector<Condition> conditions;
  Domain domain = Domain::all;

  /// A strategy's.
  Expression body;

  std::vector<support::Place> parameter_places = {};
  /// In a `Draft`, a syntax error cut it short: a term that was not read to its end is null.
  bool broken = false;

  [[nodiscard]] bool is_rule() const { return kind == Kind::rule; }
};

/// `function name(…) = right`, `analysis …`, `merge …`, or `claim name(…): right`.
struct Clause {
  enum class Kind : std::uint8_t { function, analysis, merge, claim };

  Kind kind = Kind::function;
  std::string name;
  /// The `##` lines above it, without the marks.
  std::string comment;
  /// Of its name, and of the whole declaration.
  support::Place place;
  support::Place extent;
  const Pack* pack = nullptr;
  /// A call of `name` on patterns: one for an analysis or a claim, two for a merge.
  Term left;
  Term right;
  std::vector<Condition> conditions;
  Domain domain = Domain::all;
  bool broken = false;
};

/// `test strategy: input => expected`, or `test strategy: input fails`. In `test $(e) => expected`, the input
/// is the computed form, and the strategy is `id`.
struct Test {
  Expression strategy;
  Term input;
  /// Null if the strategy must fail.
  Term expected;
  support::Place place;
  bool broken = false;
};

/// `meaning clamp(?x, ?lo, ?hi) = max(min(?x, ?hi), ?lo)`.
struct Meaning {
  Term left;
  Term right;
  support::Place place;
  bool broken = false;
};

/// `sample ?p, ?q: [a, b]`: the terms that `check --sound` draws for variables of these names.
struct Sample {
  /// Without the `?`.
  std::vector<std::string> variables;
  /// A list, which may hold pattern variables.
  Term choices;
  support::Place place;
  std::vector<support::Place> variable_places = {};
  bool broken = false;
  /// `sample ?x: 0..255`: the choices are the two ends, which both count.
  bool is_range = false;
};

struct Import {
  /// A pack's name, or a path from the importing file's folder.
  std::string target;
  bool is_path = false;
  support::Place place;
  /// Set when the pack is loaded.
  const Pack* pack = nullptr;
};

struct Pack {
  /// The file's name without its folder and `.hoist`.
  std::string name;
  bool builtin = false;
  support::SourcePtr source;
  /// The `##` lines that open the file, if a blank line or an import follows them.
  std::string comment;
  std::vector<Import> imports;
  std::vector<Laws> laws;
  std::vector<Definition> definitions;
  std::vector<Test> tests;
  std::vector<Meaning> meanings;
  std::vector<Sample> samples;
  /// Where the symbol of each of `laws` is named.
  std::vector<support::Place> law_places = {};
  std::shared_ptr<term::SourceMap> places = std::make_shared<term::SourceMap>();
  std::vector<Clause> clauses = {};

  /// Where a node of one of its terms was written; nowhere for any other node, even an equal one.
  [[nodiscard]] support::Place place_of(const Term& part) const {
    return places->find(part).value_or(support::Place());
  }
};

}  // namespace hoist::pack
