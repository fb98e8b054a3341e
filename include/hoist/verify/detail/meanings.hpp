#pragma once

#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/match/detail/scalar.hpp"
#include "hoist/match/matcher.hpp"
#include "hoist/pack/library.hpp"

namespace hoist::pack::soundness {

class Evaluator;
class Value;

/// What a symbol means with a given number of arguments: one of a body, a primitive or a scalar operation.
struct Sense {
  std::size_t arity = 0;
  /// Its parameters are loose variables, the last one nearest. Those of `attributes` follow the arguments.
  Term body;
  bool standard = true;
  Value (*primitive)(Evaluator&, std::span<const Value>) = nullptr;
  /// A primitive's: `[parameter…, result]`, in the notation of `Types::from_signature`.
  Term signature;
  const matching::ScalarOperation* operation = nullptr;
  /// Those that a call must have, as `name(value)`. A value that is a pattern variable is a parameter.
  std::vector<Term> attributes = {};
  /// The left side of a meaning that was written as an equation, for the names of its parameters.
  Term left = {};
  /// Packs use its name for other things, as in `add(u8, ?x)` or `scan(?table)`. So it is meant only by a
  /// call that has all its arguments.
  bool needs_all_arguments = false;

  /// `meaning dual(?e) = syntax`: the symbol works on the text of its arguments, and has no value.
  [[nodiscard]] bool is_syntax() const { return body && body.is_symbol() && body.name() == "syntax"; }
};

using SenseTable = std::unordered_map<term::Symbol, std::vector<Sense>>;

void add_primitives(SenseTable& table);
void add_standard_meanings(SenseTable& table);
/// Throws `support::InputError` for an ill-formed one.
[[nodiscard]] Sense sense_of(const Meaning& meaning, bool standard);

/// A `$( )` in a meaning, as a rule from the list of the variables that it uses to its value.
struct Computation {
  /// The indices of those variables.
  std::vector<std::uint32_t> variables;
  Matcher matcher;
};

/// `claim low(?t): low(?t) <= ?t`, as a test of a term's value and of some facts about that term.
struct Claim {
  const Clause* source = nullptr;
  /// The analyses that it asks. The first is its own.
  std::vector<std::shared_ptr<const Function>> analyses;
  /// From `[value, fact…]` to the list of the body's parameters. Where it fails, nothing is claimed.
  Matcher conditions;
  Term body;
};

/// The meanings and claims of a pack and of what it imports, over the standard meanings.
class Meanings {
 public:
  Meanings(const Library& library, const Pack& pack);

  /// The sense with that many parameters; else the next with more, for a partial call; else the next with
  /// fewer, whose result takes the other arguments; else null. With `standard`, the packs' are hidden.
  [[nodiscard]] const Sense* find(term::Symbol symbol, std::size_t arguments, bool standard = false) const;
  /// The same for a call as it is written. Only a pack gives a meaning to one that has attributes.
  [[nodiscard]] const Sense* find(const Term& call, bool standard = false) const;
  /// Whether a call has a sense that takes all its arguments.
  [[nodiscard]] bool knows(const Term& call) const;
  /// The packs' own senses of a symbol, the one that wins first.
  [[nodiscard]] std::span<const Sense> own(term::Symbol symbol) const;

  /// Of a `$( )` in the body of a sense or a claim; null for any other.
  [[nodiscard]] const Computation* computation(const Term& computed) const;
  [[nodiscard]] std::span<const Claim> claims_of(term::Symbol analysis) const;
  /// The clauses of a function or an analysis, without its merges and claims.
  [[nodiscard]] std::span<const Clause* const> clauses_of(term::Symbol name) const;
  /// The pack's own come first.
  [[nodiscard]] std::span<const Sample* const> samples() const { return samples_; }
  [[nodiscard]] const Sample* sample_for(term::Symbol variable) const;
  /// The name under which a wildcard that is argument `index` of `call` has a sample: that of the meaning's
  /// parameter. So `iadd(?, ?x, 0)` has the widths of `meaning iadd(?w, …)`. Empty if there is none.
  [[nodiscard]] term::Symbol sampled_parameter(const Term& call, std::size_t index) const;
  /// Whether the meanings work on the bits of integers, so that large ones are worth trying.
  [[nodiscard]] bool has_bits() const { return has_bits_; }

 private:
  void add_claim(const Library& library, const Clause& claim);
  [[nodiscard]] Term linked(const Library& library, const Pack& pack, const support::Place& place,
                            const Term& body);

  SenseTable own_;
  std::unordered_map<const void*, Computation> computations_;
  std::unordered_map<term::Symbol, std::vector<Claim>> claims_;
  std::unordered_map<term::Symbol, std::vector<const Clause*>> clauses_;
  std::vector<const Sample*> samples_;
  bool has_bits_ = false;
};

/// Terms are walked by recursion here, so they must be shallow.
[[nodiscard]] bool is_small_enough(const Term& term);

/// Whether `test` holds of a subterm, or of a part of an attribute.
[[nodiscard]] bool has_part(const Term& term, const std::function<bool(const Term&)>& test);

}  // namespace hoist::pack::soundness
