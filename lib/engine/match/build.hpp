#pragma once

#include <array>
#include <span>
#include <vector>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/term/binders.hpp"
#include "scratch.hpp"
#include "theory.hpp"

namespace hoist::pack::matching {

/// Stops the run, and throws `GaveUp`, if runs would give one step so many nodes that no watch on memory
/// could act in time.
void check_run_total(std::size_t total);

/// Runs builders on the variables of one match.
template <class Nodes>
class Build {
 public:
  using Node = typename Nodes::Node;

  /// `binders` are the nodes that the pattern's binders matched.
  Build(const Builder& builder, Theory<Nodes>& theory, const Binding<Node>* bindings,
        const Term* const* binders)
      : builder_(builder), theory_(theory), nodes_(theory.nodes()), bindings_(bindings), binders_(binders) {}

  /// Null if a function has no result, or the program cannot hold the node.
  [[nodiscard]] Node result() {
    std::size_t room = builder_.saved_count + builder_.stack_height;
    if (builder_.has_runs) {
      for (const Step& step : builder_.steps)
        room += step.action == Action::run ? bindings_[step.slot].length : 0;
      check_run_total(room);
    }
    if (std::array<Node, 4> few; room <= few.size()) return run(few.data());
    if (std::array<Node, 24> more; room <= more.size()) return run(more.data());
    return run(std::vector<Node>(room).data());
  }

 private:
  using Step = Builder::Step;
  using Action = Builder::Action;
  static constexpr bool on_terms = std::is_same_v<Node, Term>;

  Node run(Node* saved) {
    Node* top = saved + builder_.saved_count;
    for (const Step& step : builder_.steps) {
      if (step.action == Action::variable) {
        *top++ = *bindings_[step.slot].first;
      } else if (step.action == Action::run) {
        for (const Node& element : bindings_[step.slot].run()) *top++ = placed(element, {}, step.depth);
      } else {
        std::size_t count = step.count;
        for (const std::uint32_t run : step.runs) count += bindings_[run].length;
        top -= count;
        *top = combine(step, {top, count}, saved);
        if (!*top) return {};
        if (step.save != no_slot) saved[step.save] = *top;
        ++top;
      }
    }
    return std::move(top[-1]);
  }

  Node combine(const Step& step, std::span<Node> operands, const Node* saved) {
    switch (step.action) {
      case Action::symbol:
        if constexpr (on_terms) {
          if (const Term* twin = step.slot != no_slot ? bindings_[step.slot].first : nullptr;
              twin != nullptr && is_built(*twin, step, operands))
            return *twin;
          return nodes_.make(step.symbol, operands);
        }
        return node_like(step.source, operands);
      case Action::integer:
        return nodes_.import(Term::integer(step.source.as_integer()));
      case Action::placed:
        return placed(*bindings_[step.slot].first, operands, step.depth);
      case Action::saved:
        return saved[step.slot];
      case Action::function:
        return call(step, operands);
      case Action::node:
        return step.inherits ? binder(step, operands) : spliced(step, operands);
      default:
        return builder_.is_right_side ? nodes_.import(step.source) : Node{step.source};
    }
  }

  static bool is_built(const Term& node, const Step& step, std::span<const Term> operands) {
    return node.is(step.symbol) && !node.has_attributes() &&
           std::ranges::equal(node.children(), operands, {}, &Term::identity, &Term::identity);
  }

  /// Calls `use` with the nodes as terms, which it may move from.
  template <class Use>
  auto with_terms(std::span<Node> operands, const Use& use) {
    if constexpr (on_terms) {
      return use(operands);
    } else {
      const Scratch<Term, 4> terms(operands.size());
      for (std::size_t i = 0; i < operands.size(); ++i) terms[i] = nodes_.view(operands[i]);
      return use(terms.all());
    }
  }

  Node node_like(const Term& source, std::span<Node> operands) {
    if (builder_.is_right_side) return nodes_.make(source, operands);
    return Node{with_terms(operands, [&](std::span<Term> terms) { return source.rebuild(terms); })};
  }

  /// Operands that were taken from a sum go back into one, however many they are.
  Node spliced(const Step& step, std::span<Node> operands) {
    const auto is_from_sum = [&](std::uint32_t run) { return bindings_[run].from_sum; };
    const bool may_be_sum = step.source.is(term::Kind::call) && std::ranges::any_of(step.runs, is_from_sum);
    const Laws* laws =
        may_be_sum && operands.size() != 2 ? theory_.rule().laws_of(step.source.symbol()) : nullptr;
    if (laws == nullptr || (operands.empty() && !laws->unit) || (operands.size() > 2 && !laws->associative))
      return node_like(step.source, operands);
    return theory_.join_result(*laws, std::vector<typename Nodes::Held>(operands.begin(), operands.end()),
                               &step.source);
  }

  Node placed(const Node& value, std::span<Node> arguments, std::uint32_t depth) {
    const Term* term = Nodes::term(value);
    if (term == nullptr) return value;
    return Node{with_terms(arguments, [&](std::span<Term> terms) { return place(*term, terms, depth); })};
  }

  Node binder(const Step& step, std::span<Node> operands) {
    const Term& original = *binders_[step.slot];
    const Term& type =
        step.source.parameter_type() ? step.source.parameter_type() : original.parameter_type();
    return Node{with_terms(operands, [&](std::span<Term> terms) {
      if (step.source.is(term::Kind::let))
        return Term::let(original.symbol(), std::move(terms[0]), std::move(terms[1]));
      return Term::lambda(original.symbol(), std::move(terms[0]), type);
    })};
  }

  Node call(const Step& step, std::span<Node> operands) {
    const Function& function = *step.function;
    // A run may have changed the number of arguments.
    if (operands.size() < function.min_arity || operands.size() > function.max_arity) return {};
    if constexpr (!on_terms) {
      // These need no view of a whole subtree.
      const std::string_view name = function.is_standard && step.runs.empty() ? function.name.name() : "";
      if (!name.empty() && nodes_.arity(operands[0]) != 0 && demands_leaf(theory_.rule(), step.source))
        return {truth(false)};
      if (name == "eq" || name == "ne")
        return {truth(nodes_.equal(operands[0], operands[1]) == (name == "eq"))};
    }
    std::optional<Term> result = with_terms(operands, function.call);
    return result ? nodes_.of(std::move(*result)) : Node();
  }

  const Builder& builder_;
  Theory<Nodes>& theory_;
  Nodes& nodes_;
  const Binding<Node>* bindings_;
  const Term* const* binders_;
};

}  // namespace hoist::pack::matching
