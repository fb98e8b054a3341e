#include "search.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "hoist/core/context.hpp"
#include "operand_search.hpp"

namespace hoist::pack::matching {
namespace {

template <class Nodes>
bool root_agrees(const Pattern& pattern, const typename Nodes::Node& subject, Nodes& nodes) {
  if (pattern.form == Pattern::Form::application && nodes.kind(subject) == term::Kind::call)
    return pattern.has_run || nodes.arity(subject) + 1 == pattern.children.size();
  return nodes.answers_to(subject, pattern.source) &&
         (pattern.has_run || nodes.arity(subject) == pattern.children.size());
}

bool symbols_agree(const CompiledRule& rule, const Pattern& pattern, const Term& subject) {
  if (pattern.form == Pattern::Form::ground) return subject.head() == pattern.source.head();
  if (pattern.form == Pattern::Form::operation) return subject.is(pattern.laws->symbol);
  if (pattern.form != Pattern::Form::node && pattern.form != Pattern::Form::application) return true;
  TermNodes nodes;
  if (!root_agrees(pattern, subject, nodes)) return false;
  if (pattern.has_run || rule.has_units) return true;
  const std::uint32_t missing_head = subject.head() != pattern.source.head() ? 1 : 0;
  return std::ranges::all_of(pattern.children, [&](const Pattern& child) {
    return child.position < missing_head ||
           symbols_agree(rule, child, subject[child.position - missing_head]);
  });
}

/// `subject` with the pattern's binders taken away, and one put back for each parameter of `variable`.
Term lift_out(const Pattern& variable, const Term& subject) {
  const std::uint32_t depth = variable.depth();
  const std::span<const Term> parameters = variable.source.children();
  const auto count = static_cast<std::uint32_t>(parameters.size());
  if (subject.loose() == 0) return subject;
  if (count == 0) return term::shift(subject, -std::int64_t{depth});
  if (count == depth && std::ranges::is_sorted(parameters, std::greater(), &Term::index)) return subject;
  return term::map_loose(subject, [&](std::uint32_t index) {
    if (index >= depth) return Term::variable(index - depth + count);
    const auto position = std::ranges::find(parameters, index, &Term::index) - parameters.begin();
    return Term::variable(count - 1 - static_cast<std::uint32_t>(position));
  });
}

/// For each rule, the last long sum on which it failed. A traversal goes on to the parts of that sum, and
/// would otherwise take time in proportion to each of them to learn the same.
template <class Nodes>
struct FailedSums {
  static constexpr std::size_t shortest = 16;

  struct Sum {
    std::shared_ptr<const void> kept;
    /// The sum, and those of its parts that are children of one that has been asked about.
    std::unordered_set<std::uint64_t> parts;
  };
  std::unordered_map<std::uint64_t, Sum> by_rule;
};

}  // namespace

bool may_match(const CompiledRule& rule, const Term& subject) {
  return symbols_agree(rule, rule.left, subject);
}

bool in_scope(const Pattern& variable, const Term& subject) {
  if (variable.is_wildcard()) return true;
  const std::span<const Term> parameters = variable.source.children();
  for (std::uint32_t index = 0; index < std::min(variable.depth(), subject.loose()); ++index) {
    const bool listed = std::ranges::find(parameters, index, &Term::index) != parameters.end();
    if (!listed && term::uses_variable(subject, index)) return false;
  }
  return true;
}

void check_run_total(std::size_t total) {
  constexpr std::size_t most_children = std::size_t{1} << 27U;
  if (total <= most_children) return;
  if (Context* context = Context::current())
    context->stop(StopReason::size,
                  "a node would have more than " + std::to_string(most_children) + " children");
  throw GaveUp();
}

template <class Nodes>
auto Search<Nodes>::apply(const Node& subject) -> Node {
  const Term* term = Nodes::term(subject);
  const bool may_be_long =
      rule_.fails_on_parts_of_sum && (term == nullptr || term->size() > FailedSums<Nodes>::shortest);
  Context* context = may_be_long ? Context::current() : nullptr;
  const auto add_parts = [&](typename FailedSums<Nodes>::Sum& sum) {
    for (const std::size_t index : {0, 1}) {
      const Node& part = nodes_.child(subject, index);
      if (nodes_.is_sum(part, *rule_.left.laws)) sum.parts.insert(nodes_.identity(part));
    }
  };
  if (context != nullptr) {
    auto& failed = context->local<FailedSums<Nodes>>().by_rule;
    if (const auto sum = failed.find(rule_.serial);
        sum != failed.end() && sum->second.parts.contains(nodes_.identity(subject))) {
      add_parts(sum->second);
      return {};
    }
  }
  Node built;
  if (find(subject, [&] { return take_result(built); })) return built;
  if (context == nullptr || context->stopped() || plain_root_operands_ < FailedSums<Nodes>::shortest)
    return {};
  if (std::shared_ptr<const void> kept = nodes_.keep(subject))
    add_parts(context->local<FailedSums<Nodes>>().by_rule[rule_.serial] = {std::move(kept),
                                                                           {nodes_.identity(subject)}});
  return {};
}

template <class Nodes>
bool Search<Nodes>::take_result(Node& built) {
  built = result();
  return built || !rule_.right.may_fail;
}

template <class Nodes>
template <class MatchLeft>
bool Search<Nodes>::in_two_passes(const MatchLeft& match_left, Next found) {
  const auto rest = [&] { return settle_waiting_sums([&] { return check_conditions(0, found); }); };
  if (match_left(rest)) return true;
  groups_allowed_ = true;
  return std::exchange(groups_skipped_, false) && match_left(rest);
}

template <class Nodes>
bool Search<Nodes>::find(const Node& subject, Next found) {
  return in_two_passes([&](Next rest) { return match(rule_.left, subject, rest); }, found);
}

template <class Nodes>
auto Search<Nodes>::apply_to_arguments(std::span<const Node> arguments) -> Node {
  Node built;
  if (!rule_.left.has_run && arguments.size() != rule_.left.children.size()) return built;
  const auto match_left = [&](Next rest) {
    return rule_.left.has_run ? match_sequence(rule_.left, built, arguments, 0, rest)
                              : match_arguments(arguments, 0, rest);
  };
  in_two_passes(match_left, [&] { return take_result(built); });
  return built;
}

template <class Nodes>
bool Search<Nodes>::match_arguments(std::span<const Node> arguments, std::size_t child, Next next) {
  if (child == arguments.size()) return next();
  const Pattern& part = rule_.left.children[child];
  return match(part, arguments[part.position], [&] { return match_arguments(arguments, child + 1, next); });
}

template <class Nodes>
auto Search<Nodes>::test_and_finish() -> Node {
  bool passes = true;
  rule_.left.for_each_part([&](const Pattern& part) {
    if (!passes || part.form != Pattern::Form::variable || !bindings_[part.slot].bound) return;
    const Node& value = bound(part.slot);
    const Variable& variable = rule_.variables[part.slot];
    passes = passes_test(part, value, nodes_) &&
             (variable.kinds == all_kinds || (bit_of(nodes_.kind(value)) & variable.kinds) != 0) &&
             std::ranges::all_of(variable.guards, [&](std::size_t guard) { return holds(guard); });
  });
  Node built;
  groups_allowed_ = true;
  if (passes) check_conditions(0, [&] { return take_result(built); });
  return built;
}

template <class Nodes>
bool Search<Nodes>::find_all(const Node& subject, Next found) {
  wants_all_ = groups_allowed_ = true;
  return find(subject, found);
}

template <class Nodes>
auto Search<Nodes>::result() -> Node {
  Node built = build(rule_.right);
  return built && root_sum_ != nullptr ? root_sum_->with_operands_left(std::move(built)) : built;
}

template <class Nodes>
Term Search<Nodes>::value_of(std::size_t slot) {
  const Binding<Node>& binding = bindings_[slot];
  if (!binding.bound) return {};
  const Variable& variable = rule_.variables[slot];
  std::vector<Term> values;
  for (const Node& element : binding.run()) values.push_back(nodes_.view(element));
  if (variable.is_run) return Term::list(values);
  Term value = values.front();
  for (std::size_t i = variable.binders.size(); i-- > 0;) {
    const Term* binder = binders_[variable.binders[i]];
    value = Term::lambda(binder != nullptr ? binder->symbol() : term::Symbol("x"), std::move(value));
  }
  return value;
}

template <class Nodes>
bool Search<Nodes>::match_whole(const Pattern& pattern, const Node& subject, Next next) {
  if (!pattern.has_choice) return match(pattern, subject, next);
  return match(pattern, subject, [&] { return settle_waiting_sums(next); });
}

template <class Nodes>
bool Search<Nodes>::settle_waiting_sums(Next next) {
  if (waiting_.empty()) return next();
  OperandSearch<Nodes>* sum = waiting_.front();
  waiting_.erase(waiting_.begin());
  const bool done = sum->resume([&] { return settle_waiting_sums(next); });
  waiting_.insert(waiting_.begin(), sum);
  return done;
}

template <class Nodes>
bool Search<Nodes>::match(const Pattern& pattern, const Node& subject, Next next) {
  const Progress entered(*this);
  // A sum at the root gives its name only to the operands that it takes.
  if (pattern.aliases.empty() || (pattern.is_root && pattern.laws != nullptr))
    return match_unnamed(pattern, subject, next);
  return match_each(pattern.aliases, subject, [&] { return match_unnamed(pattern, subject, next); });
}

template <class Nodes>
bool Search<Nodes>::match_each(std::span<const Pattern> patterns, const Node& subject, Next next) {
  if (patterns.empty()) return next();
  return match(patterns.front(), subject, [&] { return match_each(patterns.subspan(1), subject, next); });
}

template <class Nodes>
bool Search<Nodes>::match_unnamed(const Pattern& pattern, const Node& subject, Next next) {
  if (pattern.form == Pattern::Form::variable) {
    if (pattern.has_test() && !passes_test(pattern, subject, nodes_))
      return fail(Reason::shape, &pattern, subject);
    if (pattern.attributes.empty()) return match_variable(pattern, subject, next);
    return match_attributes(pattern, subject, 0, [&] { return match_variable(pattern, subject, next); });
  }
  if (pattern.form == Pattern::Form::either) {
    return match_attributes(pattern, subject, 0, [&] {
      return std::ranges::any_of(pattern.children,
                                 [&](const Pattern& choice) { return match(choice, subject, next); });
    });
  }
  std::optional<hoist::detail::Override<const Node*>> twin;
  if (pattern.twin != no_slot) twin.emplace(bindings_[pattern.twin].first, &subject);
  return nodes_.any_member(subject, [&](const Node& member) { return match_member(pattern, member, next); });
}

template <class Nodes>
bool Search<Nodes>::match_attributes(const Pattern& pattern, const Node& subject, std::size_t index,
                                     Next next) {
  if (index == pattern.attributes.size()) return next();
  const Node& value = nodes_.attribute(subject, pattern.attribute_names[index]);
  if (!value) return fail(Reason::shape, &pattern, subject);
  return match(pattern.attributes[index], value,
               [&] { return match_attributes(pattern, subject, index + 1, next); });
}

template <class Nodes>
bool Search<Nodes>::match_member(const Pattern& pattern, const Node& subject, Next next) {
  const bool is_root = pattern.is_root;
  if (pattern.form == Pattern::Form::operation) {
    // Laws hold for two arguments: with any other number, a run meets them as they are written.
    if (pattern.has_run && nodes_.arity(subject) != 2 && nodes_.answers_to(subject, pattern.source))
      return match_each(is_root ? pattern.aliases : std::span<const Pattern>(), subject,
                        [&] { return match_node(pattern, subject, next); });
    // A node with another symbol is no near miss, whatever its attributes.
    if (!pattern.attributes.empty() && !pattern.has_run && !rule_.has_units &&
        !nodes_.answers_to(subject, pattern.source))
      return fail(Reason::shape, &pattern, subject);
    return match_attributes(pattern, subject, 0,
                            [&] { return OperandSearch<Nodes>(*this, pattern, subject, next).run(); });
  }
  if (pattern.form == Pattern::Form::ground) {
    const bool may_differ = !is_root && rule_.has_units;
    const bool is_leaf = pattern.source.arity() == 0;
    const bool equal =
        is_leaf
            ? is_instance(pattern.source, may_differ ? theory_.without_units(subject) : Held(subject))
            : (may_differ || nodes_.answers_to(subject, pattern.source)) &&
                  (theory_.equal(nodes_.of(pattern.source), subject) || is_instance(pattern.source, subject));
    return equal ? match_attributes(pattern, subject, 0, next) : fail(Reason::shape, &pattern, subject);
  }
  if (match_node(pattern, subject, next)) return true;
  if (!rule_.has_units || is_root || theory_.laws_at(subject) == nullptr) return false;
  const Held bare = theory_.without_units(subject);
  return !nodes_.equal(bare, subject) && match_node(pattern, bare, next);
}

/// Whether the subject is `ground`, but for attributes and other data.
template <class Nodes>
bool Search<Nodes>::is_instance(const Term& ground, const Node& subject) {
  const auto agrees = [&](const Term& part, const Node& node) {
    return nodes_.answers_to(node, part) && nodes_.arity(node) == part.arity();
  };
  if (ground.arity() == 0) return agrees(ground, subject);
  for (std::vector<std::pair<const Term*, Held>> pending{{&ground, subject}}; !pending.empty();) {
    const auto [part, node] = std::move(pending.back());
    pending.pop_back();
    theory_.spend(1);
    if (!agrees(*part, node)) return false;
    if (part->parameter_type() && part->parameter_type() != Nodes::term(node)->parameter_type()) return false;
    for (std::size_t i = 0; i < part->arity(); ++i) pending.emplace_back(&(*part)[i], nodes_.child(node, i));
  }
  return true;
}

template <class Nodes>
bool Search<Nodes>::match_node(const Pattern& pattern, const Node& subject, Next next) {
  if (!root_agrees(pattern, subject, nodes_)) return fail(Reason::shape, &pattern, subject);
  if (pattern.attributes.empty()) return match_below(pattern, subject, next);
  return match_attributes(pattern, subject, 0, [&] { return match_below(pattern, subject, next); });
}

template <class Nodes>
bool Search<Nodes>::match_below(const Pattern& pattern, const Node& subject, Next next) {
  if (pattern.is_binder()) {
    const hoist::detail::Override<const Term*> binder(binders_[pattern.slot], Nodes::term(subject));
    return match_children(pattern, subject, 0, next);
  }
  const bool lacks_head =
      pattern.form == Pattern::Form::application && nodes_.kind(subject) == term::Kind::call;
  if (!pattern.has_run && !lacks_head) return match_children(pattern, subject, 0, next);
  const auto children = nodes_.children(subject);
  if (!lacks_head) return match_sequence(pattern, subject, children, 0, next);
  return match(pattern.children[0], nodes_.head_of(subject),
               [&] { return match_sequence(pattern, subject, children, 1, next); });
}

template <class Nodes>
bool Search<Nodes>::match_children(const Pattern& pattern, const Node& subject, std::size_t child,
                                   Next next) {
  if (child == pattern.children.size()) return next();
  const Pattern& part = pattern.children[child];
  return match(part, nodes_.child(subject, part.position),
               [&] { return match_children(pattern, subject, child + 1, next); });
}

template <class Nodes>
bool Search<Nodes>::match_sequence(const Pattern& pattern, const Node& subject, std::span<const Node> left,
                                   std::size_t child, Next next) {
  if (child == pattern.children.size()) return next();
  const auto later = std::span(pattern.children).subspan(child + 1);
  const auto runs = static_cast<std::size_t>(std::ranges::count(later, Pattern::Form::run, &Pattern::form));
  const std::size_t needed = later.size() - runs;
  const Pattern& part = pattern.children[child];
  const auto go_on = [&](std::size_t length) {
    return [&, length] { return match_sequence(pattern, subject, left.subspan(length), child + 1, next); };
  };
  if (part.form != Pattern::Form::run)
    return left.size() > needed ? match(part, left.front(), go_on(1))
                                : fail(Reason::shape, &pattern, subject);
  if (left.size() < needed) return fail(Reason::shape, &pattern, subject);
  // The last run takes all that the other parts leave.
  for (std::size_t length = runs == 0 ? left.size() - needed : 0; length <= left.size() - needed; ++length) {
    theory_.spend(1);
    if (match_run(part, left.first(length), false, go_on(length))) return true;
  }
  return false;
}

template <class Nodes>
bool Search<Nodes>::match_variable(const Pattern& variable, const Node& subject, Next next) {
  if (variable.is_wildcard()) return next();
  const Term* term = variable.depth() != 0 ? Nodes::term(subject) : nullptr;
  if (term != nullptr && !in_scope(variable, *term)) return fail(Reason::scope, &variable, subject);
  const Node lifted = term != nullptr ? Node{lift_out(variable, *term)} : Node();
  const Node& value = term != nullptr ? lifted : subject;
  if (const Binding<Node>& binding = bindings_[variable.slot]; binding.bound)
    return theory_.equal(*binding.first, value) ? next() : fail(Reason::clash, &variable, subject);
  const std::uint32_t kinds = rule_.variables[variable.slot].kinds;
  if (kinds != all_kinds && obstacle_ == nullptr && (bit_of(nodes_.kind(value)) & kinds) == 0) return false;
  return with_binding(variable.slot, {&value, 1, true}, next);
}

template <class Nodes>
bool Search<Nodes>::match_run(const Pattern& run, std::span<const Node> elements, bool from_sum, Next next) {
  const Progress entered(*this);
  if (run.is_wildcard()) return next();
  const auto refuse = [&](Reason reason) {
    if (obstacle_ == nullptr) return false;
    std::vector<Term> terms;
    for (const Node& element : elements) terms.push_back(nodes_.view(element));
    return fail(reason, &run, Node{Term::list(terms)});
  };
  std::vector<Node> lifted;
  if (run.depth() != 0) {
    theory_.spend(elements.size());
    for (const Node& element : elements) {
      const Term* term = Nodes::term(element);
      if (term != nullptr && !in_scope(run, *term)) return refuse(Reason::scope);
      lifted.push_back(term != nullptr ? Node{lift_out(run, *term)} : element);
    }
  }
  const std::span<const Node> values = run.depth() != 0 ? std::span<const Node>(lifted) : elements;
  if (const Binding<Node>& binding = bindings_[run.slot]; binding.bound) {
    const auto equal = [&](const Node& left, const Node& right) { return theory_.equal(left, right); };
    return std::ranges::equal(binding.run(), values, equal) ? next() : refuse(Reason::clash);
  }
  return with_binding(run.slot, {values.data(), static_cast<std::uint32_t>(values.size()), true, from_sum},
                      next);
}

template <class Nodes>
bool Search<Nodes>::with_binding(std::uint32_t slot, Binding<Node> binding, Next next) {
  const hoist::detail::Override<Binding<Node>> bound(bindings_[slot], binding);
  const std::vector<std::size_t>& guards = rule_.variables[slot].guards;
  if (guards.empty()) return next();
  const Progress guarded(*this);
  return std::ranges::all_of(guards, [&](std::size_t guard) { return holds(guard); }) && next();
}

template <class Nodes>
bool Search<Nodes>::holds(std::size_t condition) {
  if (rule_.conditions[condition].tests_kind && obstacle_ == nullptr) return true;
  const hoist::detail::Override<std::optional<std::size_t>> checking(condition_, condition);
  if (obstacle_ == nullptr)
    return Build<Nodes>(rule_.conditions[condition].value, theory_, bindings_.all().data(),
                        binders_.all().data())
        .is_true();
  const Node value = build(rule_.conditions[condition].value);
  return is_truth(nodes_, value, true) || fail(Reason::condition, nullptr, value);
}

template <class Nodes>
bool Search<Nodes>::has_no_match(const CompiledCondition& condition) {
  const hoist::detail::Override<bool> complete(groups_allowed_, true);
  const hoist::detail::Override<bool> unchanged(groups_skipped_, groups_skipped_);
  const hoist::detail::Override<Obstacle*> unnoted(obstacle_, nullptr);
  const Node value = build(condition.value);
  return !value || !match_whole(*condition.pattern, value, [] { return true; });
}

template <class Nodes>
bool Search<Nodes>::check_conditions(std::size_t first, Next next) {
  const hoist::detail::Override<std::size_t> entered(progress_, progress_);
  for (std::size_t index = first; index < rule_.conditions.size(); ++index) {
    ++progress_;
    const CompiledCondition& condition = rule_.conditions[index];
    if (!condition.pattern) {
      if (condition.is_guard || holds(index)) continue;
      return false;
    }
    const hoist::detail::Override<std::optional<std::size_t>> checking(condition_, index);
    if (condition.is_negated) {
      const bool is_met = has_no_match(condition);
      if (CallListener* listener = CallListener::active()) listener->on_negation();
      if (is_met) continue;
      return fail(Reason::condition, nullptr, Node{truth(false)});
    }
    const Node value = build(condition.value);
    return value ? match_whole(*condition.pattern, value, [&] { return check_conditions(index + 1, next); })
                 : fail(Reason::condition, nullptr, value);
  }
  return next();
}

template <class Nodes>
void Search<Nodes>::note_obstacle(Reason reason, const Pattern* pattern, const Node& subject,
                                  bool among_operands) {
  if (progress_ <= obstacle_->progress) return;
  *obstacle_ = {reason, progress_, pattern, condition_, nodes_.view(subject), among_operands, {}, {}};
  for (std::size_t slot = 0; slot < rule_.variables.size(); ++slot)
    obstacle_->values.push_back(value_of(slot));
  if (pattern == nullptr) return;
  for (const std::uint32_t binder : pattern->binders)
    obstacle_->binder_names.push_back(binders_[binder] != nullptr ? binders_[binder]->symbol()
                                                                  : term::Symbol("x"));
}

template class Search<TermNodes>;
template class Search<SubjectNodes>;

}  // namespace hoist::pack::matching
