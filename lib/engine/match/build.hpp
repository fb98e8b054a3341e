#pragma once

#include <array>
#include <span>
#include <vector>

#include "call.hpp"
#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/term/binders.hpp"
#include "scratch.hpp"
#include "theory.hpp"

namespace hoist::pack::matching {

/// Stops the run, and throws `GaveUp`, if runs would give one step so many nodes that no watch on memory
/// could act in time.
void check_run_total(std::size_t total);

/// Calls `use` with the nodes as terms, which it may move from.
template <class Nodes, class Use>
auto with_terms(Nodes& nodes, std::span<typename Nodes::Node> operands, const Use& use) {
  if constexpr (std::is_same_v<Nodes, TermNodes>) {
    return use(operands);
  } else {
    const Scratch<Term, 4> terms(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) terms[i] = nodes.view(operands[i]);
    return use(terms.all());
  }
}

template <class Nodes>
typename Nodes::Node call_unheard(const Function& function, Nodes& nodes,
                                  std::span<typename Nodes::Node> arguments, bool are_built) {
  if (function.clauses != nullptr) return call_clauses(*function.clauses, nodes, arguments, are_built);
  if constexpr (std::is_same_v<Nodes, SubjectNodes>) {
    if (function.on_subject && arguments[0].is_node)
      return {nodes.subject().call(function.name, arguments[0].node).value_or(Term())};
  }
  std::optional<Term> result = function.call ? with_terms(nodes, arguments, function.call) : std::nullopt;
  return result ? nodes.of(std::move(*result)) : typename Nodes::Node();
}

/// Null if it has no result.
template <class Nodes>
typename Nodes::Node call_function(const Function& function, Nodes& nodes,
                                   std::span<typename Nodes::Node> arguments, bool are_built) {
  if (CallListener* listener = CallListener::active(); listener != nullptr && !function.is_standard)
      [[unlikely]]
    return call_heard(*listener, function, nodes, arguments, are_built);
  return call_unheard(function, nodes, arguments, are_built);
}

/// Whether the value is the symbol `true`, or `false`.
template <class Nodes>
bool is_truth(Nodes& nodes, const typename Nodes::Node& value, bool wanted) {
  return value && nodes.answers_to(value, truth(wanted)) && nodes.arity(value) == 0;
}

/// If its one or two operands are small integers and so is its result, that takes the place of the first, and
/// the second is left null.
inline bool fold_integers(decltype(Builder::Step::folds) operation, std::span<Term> operands) {
  if (!operands.front().is(term::Kind::integer) || !operands.back().is(term::Kind::integer)) return false;
  const auto [value, fault] = operation(operands.front().as_integer(), operands.back().as_integer());
  if (fault != Fault::none) return false;
  operands.back() = {};
  operands.front() = Term::integer(value);
  return true;
}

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
    const Step& last = builder_.steps.back();
    if (last.action == Action::variable) return *bindings_[last.slot].first;
    return with_stack([&](Node* saved) {
      Node* top = run(builder_.steps, saved);
      return top != nullptr ? std::move(top[-1]) : Node();
    });
  }

  /// Whether the result is `true`. A comparison of two small integers builds none.
  [[nodiscard]] bool is_true() {
    const Step& last = builder_.steps.back();
    if (last.compares == nullptr) return is_truth(nodes_, result(), true);
    return with_stack([&](Node* saved) {
      Node* top = run(std::span(builder_.steps).first(builder_.steps.size() - 1), saved);
      if (top == nullptr) return false;
      const Term* a = Nodes::term(top[-2]);
      const Term* b = Nodes::term(top[-1]);
      const auto is_small = [](const Term* term) {
        return term != nullptr && term->is(term::Kind::integer) && !term->has_attributes();
      };
      if (is_small(a) && is_small(b)) return last.compares(a->as_integer(), b->as_integer()).value != 0;
      return is_truth(nodes_, combine(last, {top - 2, 2}, saved), true);
    });
  }

 private:
  using Step = Builder::Step;
  using Action = Builder::Action;
  static constexpr bool on_terms = std::is_same_v<Node, Term>;

  template <class Use>
  auto with_stack(const Use& use) {
    std::size_t room = builder_.saved_count + builder_.stack_height;
    if (builder_.has_runs) {
      for (const Step& step : builder_.steps)
        room += step.action == Action::run ? bindings_[step.slot].length : 0;
      check_run_total(room);
    }
    if (std::array<Node, 3> few; room <= few.size()) return use(few.data());
    if (std::array<Node, 10> more; room <= more.size()) return use(more.data());
    return use(std::vector<Node>(room).data());
  }

  /// Gives the top of the stack; or null, if a step has no result.
  Node* run(std::span<const Step> steps, Node* saved) {
    Node* top = saved + builder_.saved_count;
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      if (step->action == Action::variable) {
        *top++ = *bindings_[step->slot].first;
        continue;
      }
      if (step->action == Action::run) {
        top = push_run(*step, top);
        continue;
      }
      if (on_terms && step->action == Action::symbol && step->slot == no_slot) {
        top -= step->count;
        if (step->folds != nullptr && fold(*step, top)) {
          ++step;
        } else {
          *top = nodes_.make(step->symbol, {top, step->count});
        }
      } else {
        std::size_t count = step->count;
        for (const std::uint32_t run : step->runs) count += bindings_[run].length;
        top -= count;
        *top = combine(*step, {top, count}, saved);
        if (!*top) return nullptr;
      }
      if (step->save != no_slot) saved[step->save] = *top;
      ++top;
    }
    return top;
  }

  [[gnu::noinline]] Node* push_run(const Step& step, Node* top) {
    for (const Node& element : bindings_[step.slot].run()) *top++ = placed(element, {}, step.depth);
    return top;
  }

  /// Does the work of this step and of the `eval` after it, without making the node in between.
  static bool fold(const Step& step, [[maybe_unused]] Node* operands) {
    if constexpr (on_terms) return step.save == no_slot && fold_integers(step.folds, {operands, step.count});
    return false;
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
        return node_like(step, step.source, operands);
      case Action::integer:
        return placed_in(step, Term::integer(step.source.as_integer()));
      case Action::placed:
        return placed(*bindings_[step.slot].first, operands, step.depth);
      case Action::saved:
        return saved[step.slot];
      case Action::function:
        return call(step, operands);
      case Action::operation:
        return operate(step, operands);
      case Action::settled:
        return settled(std::move(operands[0]));
      case Action::conditional:
      case Action::conjunction:
      case Action::disjunction:
        return branch(step);
      case Action::attributed:
        return attributed(step, operands);
      case Action::node:
        return step.inherits ? binder(step, operands, step.source.parameter_type()) : spliced(step, operands);
      default:
        return placed_in(step, step.source);
    }
  }

  static bool is_built(const Term& node, const Step& step, std::span<const Term> operands) {
    return node.is(step.symbol) && !node.has_attributes() &&
           std::ranges::equal(node.children(), operands, {}, &Term::identity, &Term::identity);
  }

  Node node_like(const Step& step, const Term& source, std::span<Node> operands) {
    if (step.in_program) return nodes_.make(source, operands);
    return Node{with_terms(nodes_, operands, [&](std::span<Term> terms) { return source.rebuild(terms); })};
  }

  /// Operands that were taken from a sum go back into one, however many they are.
  Node spliced(const Step& step, std::span<Node> operands) {
    const auto is_from_sum = [&](std::uint32_t run) { return bindings_[run].from_sum; };
    const bool may_be_sum = step.source.is(term::Kind::call) && std::ranges::any_of(step.runs, is_from_sum);
    const Laws* laws =
        may_be_sum && operands.size() != 2 ? theory_.rule().laws_of(step.source.symbol()) : nullptr;
    if (laws == nullptr || (operands.empty() && !laws->unit) || (operands.size() > 2 && !laws->associative))
      return node_like(step, step.source, operands);
    return theory_.join_result(*laws, std::vector<typename Nodes::Held>(operands.begin(), operands.end()),
                               &step.source);
  }

  Node placed(const Node& value, std::span<Node> arguments, std::uint32_t depth) {
    const Term* term = Nodes::term(value);
    if (term == nullptr) return value;
    return Node{
        with_terms(nodes_, arguments, [&](std::span<Term> terms) { return place(*term, terms, depth); })};
  }

  Node placed_in(const Step& step, Term term) {
    return step.in_program ? nodes_.import(std::move(term)) : Node{std::move(term)};
  }

  Node binder(const Step& step, std::span<Node> operands, const Term& type) {
    // The binder that it stands for may be in an alternative that was not taken.
    const Term& original =
        step.inherits && binders_[step.slot] != nullptr ? *binders_[step.slot] : step.source;
    return Node{with_terms(nodes_, operands, [&](std::span<Term> terms) {
      if (step.source.is(term::Kind::let))
        return Term::let(original.symbol(), std::move(terms[0]), std::move(terms[1]));
      return Term::lambda(original.symbol(), std::move(terms[0]), type ? type : original.parameter_type());
    })};
  }

  Node attributed(const Step& step, std::span<Node> operands) {
    const Term& source = step.source;
    const std::size_t first_value =
        operands.size() - source.attributes().size() - (source.parameter_type() ? 1 : 0);
    const auto with_values = [&](Term label) {
      for (std::size_t i = 0; i < source.attributes().size(); ++i)
        label = label.with_attribute(source.attributes()[i].symbol(), nodes_.view(operands[first_value + i]));
      return label;
    };
    if (source.is(term::Kind::lambda))
      return Node{with_values(nodes_.view(
          binder(step, operands.first(1), source.parameter_type() ? nodes_.view(operands.back()) : Term())))};
    if (!source.is(term::Kind::meta) && !source.is(term::Kind::form))
      return node_like(step, with_values(source), operands.first(first_value));
    if constexpr (!on_terms) {
      if (operands[0].is_node && nodes_.arity(operands[0]) != 0) {
        std::vector<Value> children = nodes_.children(operands[0]);
        return node_like(step, with_values(nodes_.head_of(operands[0]).term), children);
      }
    }
    return placed_in(step, with_values(nodes_.view(operands[0])));
  }

  Node call(const Step& step, std::span<Node> operands) {
    const Function& function = *step.function;
    // A run may have changed the number of arguments.
    if (operands.size() < function.min_arity || operands.size() > function.max_arity) return {};
    if (function.is_standard && function.only_computed && function.name.name() == "fail")
      with_terms(nodes_, operands, [&](std::span<Term> parts) { explain_failure(theory_.rule(), parts); });
    if constexpr (!on_terms) {
      // These need no view of a whole subtree.
      const std::string_view name = function.is_standard && step.runs.empty() ? function.name.name() : "";
      if (!name.empty() && nodes_.arity(operands[0]) != 0 && demands_leaf(theory_.rule(), step.source))
        return {truth(false)};
      if (name == "eq" || name == "ne")
        return {truth(nodes_.equal(operands[0], operands[1]) == (name == "eq"))};
    }
    return call_function(function, nodes_, operands, step.is_built);
  }

  /// Whether it is worth looking for a number in it.
  bool may_be_arithmetic(const Node& value) {
    if constexpr (!on_terms) {
      if (value.is_node && nodes_.arity(value) != 0) {
        const std::uint32_t head = nodes_.head(value);
        return head == Subject::several_names || find_exact_operation(term::Symbol::from_id(head)) != nullptr;
      }
    }
    return true;
  }

  Node operate(const Step& step, std::span<Node> operands) try {
    const Node& a = operands.front();
    const Node& b = operands.back();
    if (may_be_arithmetic(a) && may_be_arithmetic(b)) {
      if (Term value = compute(*step.operation, nodes_.view(a), nodes_.view(b)))
        return Node{std::move(value)};
    }
    // What is no number is compared as a term.
    const ScalarOperation* standard = step.operation->standard;
    if (standard == nullptr || standard->sort != ScalarOperation::Sort::equality) return {};
    return Node{truth(nodes_.equal(a, b) == (standard->name == "eq"))};
  } catch (const NumberTooLarge&) {
    give_up(StopReason::size, theory_.rule(), step.source,
            "this number would have more than " + std::to_string(NumberTooLarge::most_bits) + " bits");
  }

  Node settled(Node value) try {
    Term number =
        nodes_.arity(value) != 0 && may_be_arithmetic(value) ? exact_value(nodes_.view(value)) : Term();
    return number ? Node{std::move(number)} : value;
  } catch (const NumberTooLarge&) {
    return {};
  }

  /// `a || b` is true if either is, even where the other has no value; `a && b` is false in the same way.
  Node branch(const Step& step) {
    const auto value_of = [&](std::size_t index) {
      return Build(step.branches[index], theory_, bindings_, binders_).result();
    };
    const Node first = value_of(0);
    if (step.action == Action::conditional)
      return is_truth(nodes_, first, true)    ? value_of(1)
             : is_truth(nodes_, first, false) ? value_of(2)
                                              : Node();
    const bool decisive = step.action == Action::disjunction;
    if (is_truth(nodes_, first, decisive)) return Node{truth(decisive)};
    const Node second = value_of(1);
    if (is_truth(nodes_, second, decisive)) return Node{truth(decisive)};
    return is_truth(nodes_, first, !decisive) && is_truth(nodes_, second, !decisive) ? Node{truth(!decisive)}
                                                                                     : Node();
  }

  const Builder& builder_;
  Theory<Nodes>& theory_;
  Nodes& nodes_;
  const Binding<Node>* bindings_;
  const Term* const* binders_;
};

}  // namespace hoist::pack::matching
