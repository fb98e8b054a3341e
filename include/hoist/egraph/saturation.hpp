#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hoist/core/protocol.hpp"
#include "hoist/egraph/report.hpp"
#include "hoist/match/rule.hpp"
#include "hoist/match/views.hpp"

namespace hoist::egraph {

/// The cost of a term, given those of its children. Infinity if it has none.
using Cost = std::function<double(const Term& term, std::span<const double> children)>;

/// The limits of a saturation, and what it looks for.
struct Options {
  /// The limit on iterations, unless one is given.
  static constexpr std::size_t default_iterations = 30;
  /// How many e-nodes may be added to those of the input, unless a limit is given.
  static constexpr std::size_t default_nodes = 100'000;

  /// The most iterations.
  std::optional<std::size_t> iterations = {};
  /// The most e-nodes.
  std::optional<std::size_t> nodes = {};
  /// A rule that adds very much in one iteration is cut short, and rests for a few.
  bool backoff = true;
  /// A subterm that occurs several times is paid for once. It does not apply to a sketch.
  bool shared = false;
  /// The number of nodes, if it is empty.
  Cost cost = {};
  /// If it is set, the result must fit this pattern, which may use `contains(p)`.
  Term sketch = {};
  /// Where the sketch was written.
  support::Place place = {};
  /// Gives every rule to the general matcher, on the whole e-graph in each iteration: the plain reference.
  bool reference = false;
};

/// A rule gives `after` from `before`, neither of which need be a part of the program.
struct Lemma {
  Name rule;    ///< the rule's name
  Term before;  ///< what it matches
  Term after;   ///< what it gives
};

/// One move of a walk that turns the input into the result.
struct Move {
  /// What a move does.
  enum class Kind : std::uint8_t {
    down,  ///< goes to a child
    up,    ///< goes back to the parent
    step,  ///< replaces the subterm
  };

  /// What this one does.
  Kind kind = Kind::step;
  /// For `down`: to which child.
  std::uint32_t index = 0;
  /// For a step: its rule, with `backwards_mark` in front if the rule gives the old subterm from the new.
  Name rule = {};
  /// For a step: the new subterm.
  Term after = {};
  /// For a step that needs facts from several terms of a class: why those are equal. Each may need the
  /// earlier.
  std::vector<Lemma> lemmas = {};
};

/// Stands before the name of a rule in a step that goes from its right side to its left.
inline constexpr char backwards_mark = '~';

/// What a saturation has found.
struct Result {
  /// The cheapest term. It is null if no term fits the sketch, or the run has stopped.
  Term term;
  /// The moves that lead from the input to that term. It is empty unless the run is observed.
  std::vector<Move> explanation = {};
};

/// A program that is no term, whose view is being saturated. It makes each new node, and answers for its own
/// predicates and analyses.
struct Host {
  /// Shows its nodes as terms.
  pack::Views& views;
  /// If it is set, it is told of the node that the nodes made next are to replace.
  std::function<void(pack::Subject::Node)> replacing = {};
};

/// Gives the term that stands for `result`, which `rule` has made of `matched`, with all that the rule left
/// unsaid, such as types. Null refuses it.
using Completion = std::function<Term(const pack::Rule& rule, const Term& matched, const Term& result)>;

/// Equality saturation: applies rules to a whole class of equal terms at once, never discarding a term, and
/// then picks the cheapest. It ends when the rules have nothing to add, when a term fits the sketch, or at a
/// limit of its options. The run's own limits stop it; each application that adds something costs one fuel.
/// If the rules make two different constants equal, it stops the run, with the steps that did so.
///
/// \snippet reference/main.cpp Saturation
///
/// Copies share their state, and threads may share them.
class Saturation {
 public:
  /// Compiles the rules. Throws `support::InputError` for a rule that is impure or reads its position, and
  /// for an ill-formed sketch.
  explicit Saturation(std::span<const std::shared_ptr<const pack::Rule>> rules, Options options = {});

  /// Gives `input` itself unless another term is cheaper, or `input` does not fit the sketch. Records no
  /// step.
  [[nodiscard]] Result run(const Term& input, Context& context, const Host* host = nullptr) const;
  /// The same for a program that is no term, down to its boundaries: the result is `root`, or made by
  /// `subject`.
  [[nodiscard]] std::optional<pack::Subject::Node> run(
      pack::Subject& subject, pack::Subject::Node root, Context& context,
      std::function<void(pack::Subject::Node)> replacing = {}) const;

  /// The same for a term whose every right side goes through `complete`. The result always has its
  /// explanation.
  [[nodiscard]] Result run_completing(const Term& input, Context& context, const Completion& complete) const;

  /// Those that it has as a strategy.
  [[nodiscard]] Properties properties() const;
  /// As they were given.
  [[nodiscard]] const Options& options() const;

  /// The rules and the sketch, compiled.
  struct Setup;

 private:
  Result search(const Term& input, Context& context, const Host* host, const Completion* complete) const;

  std::shared_ptr<const Setup> setup_;
};

/// Whether some match of `rule` at the root of `from` gives `to`: what a step of an explanation claims.
[[nodiscard]] bool is_instance(const pack::Rule& rule, const Term& from, const Term& to);

/// Whether `rule` makes `from` equal to `to`, once the terms that the lemmas make equal have merged their
/// facts.
[[nodiscard]] bool follows(std::shared_ptr<const pack::Rule> rule, const Term& from, const Term& to,
                           std::span<const Lemma> lemmas, Context& context);

}  // namespace hoist::egraph
