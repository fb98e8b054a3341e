#include "rule_writer.hpp"

#include "hoist/match/detail/pattern.hpp"

namespace hoist::pack::general {
namespace {

using matching::Pattern;

/// Writes a rule as the search would run it: each part is given the code that follows it, and writes that
/// once for each way in which it can match.
class RuleWriter {
 public:
  RuleWriter(const Candidate& candidate, Assembler& out, Linker& linker)
      : candidate_(candidate),
        rule_(*candidate.rule),
        out_(out),
        bindings_(rule_.variables.size(), none),
        values_(out, linker, bindings_) {}

  void write(Label otherwise) {
    if (!candidate_.is_compiled) return hand_to_matcher(otherwise);
    has_orders_ = has_operator(rule_, [](const Laws& /*laws*/) { return true; });
    has_orders_ ? write_in_any_order(otherwise) : write_left_side(otherwise);
    if (in_doubt_ == none) return;
    out_.place(in_doubt_);
    hand_to_matcher(otherwise);
  }

 private:
  using Operation = Instruction::Operation;
  /// Writes the rest of the rule, which jumps to the label if it fails.
  using Then = std::function<void(Label)>;

  /// A node, which is in a slot, at a position of the decision tree, or both.
  struct Subject {
    Slot slot = none;
    std::uint32_t position = none;
  };
  struct Goal {
    const Pattern* pattern;
    Subject subject;
  };

  Slot slot_of(Subject subject) { return subject.slot != none ? subject.slot : out_.at(subject.position); }

  Label in_doubt() { return in_doubt_ != none ? in_doubt_ : in_doubt_ = out_.new_label(); }

  /// Leaves it to the matcher if the node may hide a unit, or is a sum that belongs to one under `outer`.
  void doubt_sums(Slot node, const Laws* outer = nullptr) {
    Dispatch table{{}, out_.new_label()};
    for (const Laws& laws : rule_.rule.laws) {
      if (laws.unit || &laws == outer)
        table.cases.emplace_back(Shape{laws.symbol.id(), false, 2}, in_doubt());
    }
    const Label next = table.otherwise;
    if (!table.cases.empty()) out_.dispatch(node, std::move(table));
    out_.place(next);
  }

  void finish(Slot result) {
    out_.emit({.operation = Operation::finish, .in = {result}, .index = candidate_.number});
  }

  /// For a clause, the matcher takes the whole call: the clauses before this one fail there as they did here.
  void hand_to_matcher(Label otherwise) {
    const bool may_stay = std::ranges::all_of(
        rule_.rule.functions, [](const auto& function) { return is_self_contained(*function); });
    const Service::Kind kind = out_.is_function() ? Service::Kind::function
                               : may_stay         ? Service::Kind::rule
                                                  : Service::Kind::leave;
    finish(out_.serve({.kind = kind, .function = candidate_.function, .rule = &rule_}, out_.arguments(),
                      otherwise));
  }

  /// The search has its own order for the operands of a commutative operator. So every order is tried, and
  /// the matcher decides only if two give different results.
  void write_in_any_order(Label otherwise) {
    found_ = out_.compute({.operation = Operation::move});
    const Label tried_all = out_.new_label();
    const Label found_one = out_.new_label();
    write_left_side(tried_all);
    out_.place(tried_all);
    out_.emit({.operation = Operation::expect_identical, .in = {found_, 0}, .otherwise = found_one});
    out_.jump(otherwise);
    out_.place(found_one);
    finish(found_);
  }

  void write_result(Label otherwise) {
    const Slot result = values_.value(rule_.right, otherwise);
    if (!has_orders_) return finish(result);
    const Label is_second = out_.new_label();
    out_.emit({.operation = Operation::expect_identical, .in = {found_, 0}, .otherwise = is_second});
    out_.emit({.operation = Operation::move, .result = found_, .in = {result}});
    out_.place(is_second);
    out_.emit({.operation = Operation::expect_identical, .in = {found_, result}, .otherwise = in_doubt()});
    out_.jump(otherwise);
  }

  void write_left_side(Label otherwise) {
    const Then rest = [&](Label failed) { write_conditions(0, failed); };
    if (!out_.is_function()) return match(rule_.left, {none, engine::Positions::root}, otherwise, rest);
    std::vector<Goal> goals;
    for (const Pattern& argument : rule_.left.children)
      goals.push_back(
          {&argument, {argument.position + 1, position_below(engine::Positions::root, argument)}});
    match_each(goals, otherwise, rest);
  }

  void write_conditions(std::size_t index, Label otherwise) {
    if (index == rule_.conditions.size()) return write_result(otherwise);
    const matching::CompiledCondition& condition = rule_.conditions[index];
    const Then rest = [&](Label failed) { write_conditions(index + 1, failed); };
    if (!condition.pattern) {
      values_.expect(values_.value(condition.value, otherwise), true, otherwise);
      return rest(otherwise);
    }
    if (!condition.is_negated)
      return match(*condition.pattern, {values_.value(condition.value, otherwise)}, otherwise, rest);
    const Label holds = out_.new_label();
    match(*condition.pattern, {values_.value(condition.value, holds)}, holds,
          [&](Label /*failed*/) { out_.jump(otherwise); });
    out_.place(holds);
    rest(otherwise);
  }

  /// The shape that the decision tree has found at a position, if it has looked there.
  [[nodiscard]] const Shape* tested(std::uint32_t position) const {
    const auto& tests = candidate_.skeleton.tests;
    const auto found = std::ranges::find(tests, position, &engine::Skeleton::Test::position);
    return found != tests.end() ? &found->shape : nullptr;
  }

  [[nodiscard]] std::uint32_t position_below(std::uint32_t position, const Pattern& child) const {
    const Shape* shape = tested(position);
    return shape != nullptr && !shape->any_arity
               ? out_.positions().find_child(position, child.position).value_or(none)
               : none;
  }

  void match_each(std::span<const Goal> goals, Label otherwise, const Then& then) {
    if (goals.empty()) return then(otherwise);
    match(*goals[0].pattern, goals[0].subject, otherwise,
          [&](Label failed) { match_each(goals.subspan(1), failed, then); });
  }

  void match(const Pattern& pattern, Subject subject, Label otherwise, const Then& then) {
    const Then around = [&](Label failed) { match_around(pattern, subject, failed, then); };
    const bool is_rigid = pattern.form != Pattern::Form::variable && pattern.form != Pattern::Form::either;
    if (rule_.has_units && is_rigid && !pattern.is_root) doubt_sums(slot_of(subject));
    switch (pattern.form) {
      case Pattern::Form::variable:
        return match_variable(pattern, subject, otherwise, around);
      case Pattern::Form::either:
        return try_each(pattern.children.size(), otherwise, [&](std::size_t index, Label failed) {
          match(pattern.children[index], {slot_of(subject)}, failed, around);
        });
      case Pattern::Form::operation:
        return match_operands(pattern, slot_of(subject), otherwise, around);
      default:
        return match_node(pattern, subject, otherwise, around);
    }
  }

  void try_each(std::size_t count, Label otherwise,
                const std::function<void(std::size_t, Label)>& write_one) {
    for (std::size_t index = 0; index < count; ++index) {
      const Assembler::Scope scope(out_);
      const hoist::detail::Override<ValueWriter::Known> known(values_.known(), values_.known());
      const Label next = index + 1 < count ? out_.new_label() : otherwise;
      write_one(index, next);
      if (next != otherwise) out_.place(next);
    }
  }

  void match_around(const Pattern& pattern, Subject subject, Label otherwise, const Then& then) {
    std::vector<Goal> goals;
    for (std::size_t index = 0; index < pattern.attributes.size(); ++index) {
      Service attribute{.kind = Service::Kind::attribute,
                        .term = Term::call(pattern.attribute_names[index]).share()};
      goals.push_back(
          {&pattern.attributes[index], {out_.serve(std::move(attribute), {slot_of(subject)}, otherwise)}});
    }
    for (const Pattern& alias : pattern.aliases) goals.push_back({&alias, subject});
    match_each(goals, otherwise, then);
  }

  void match_node(const Pattern& pattern, Subject subject, Label otherwise, const Then& then) {
    using term::Kind;
    const Term& source = pattern.source;
    const Shape* found = tested(subject.position);
    if (!source.is(Kind::call) && !source.is(Kind::list) && !source.is(Kind::integer) &&
        !source.is(Kind::real)) {
      out_.serve({.kind = Service::Kind::leaf_test, .term = source.with_attributes({}).share()},
                 {slot_of(subject)}, otherwise);
    } else if (found == nullptr || found->any_arity) {
      out_.expect_shape(slot_of(subject), Shape::of(source), otherwise);
    } else {
      out_.note_arity(subject.position, source.arity());
    }
    std::vector<Goal> goals;
    for (const Pattern& child : pattern.children) {
      if (child.is_wildcard() && !child.is_decorated()) continue;
      const std::uint32_t position = position_below(subject.position, child);
      const Slot slot =
          position != none ? none : out_.child(slot_of(subject), child.position, source.arity());
      goals.push_back({&child, {slot, position}});
    }
    match_each(goals, otherwise, then);
  }

  void match_operands(const Pattern& pattern, Slot sum, Label otherwise, const Then& then) {
    out_.expect_shape(sum, Shape::of(pattern.source), otherwise);
    const std::array operands{out_.child(sum, 0, 2), out_.child(sum, 1, 2)};
    if (pattern.laws->associative) {
      for (const Slot operand : operands) doubt_sums(operand, pattern.laws);
      if (pattern.children.size() > operands.size()) return out_.jump(otherwise);
    }
    try_each(pattern.laws->commutative ? 2 : 1, otherwise, [&](std::size_t first, Label failed) {
      const std::array goals{Goal{pattern.children.data(), {operands[first]}},
                             Goal{&pattern.children[1], {operands[1 - first]}}};
      match_each(goals, failed, then);
    });
  }

  void match_variable(const Pattern& variable, Subject subject, Label otherwise, const Then& then) {
    test_variable(variable, subject, otherwise);
    if (variable.is_wildcard()) return then(otherwise);
    if (const Slot bound = bindings_[variable.slot]; bound != none) {
      expect_equal(bound, slot_of(subject), otherwise);
      return then(otherwise);
    }
    const hoist::detail::Override<Slot> binding(bindings_[variable.slot], slot_of(subject));
    then(otherwise);
  }

  void test_variable(const Pattern& variable, Subject subject, Label otherwise) {
    if (variable.predicate != nullptr) {
      values_.expect(values_.call(*variable.predicate, {slot_of(subject)}, otherwise), true, otherwise);
    } else if (variable.kinds == matching::kinds_named("int")) {
      const Shape* found = tested(subject.position);
      if (found == nullptr || found->head != any_integer.head)
        out_.expect_shape(slot_of(subject), any_integer, otherwise);
    } else if (variable.has_test()) {
      out_.serve({.kind = Service::Kind::kind_test, .pattern = &variable}, {slot_of(subject)}, otherwise);
    }
  }

  void expect_equal(Slot one, Slot other, Label otherwise) {
    if (rule_.rule.laws.empty())
      return out_.emit({.operation = Operation::expect_equal, .in = {one, other}, .otherwise = otherwise});
    const Label differ = out_.new_label();
    const Label equal = out_.new_label();
    out_.emit({.operation = Operation::expect_equal, .in = {one, other}, .otherwise = differ});
    out_.jump(equal);
    out_.place(differ);
    doubt_sums(one);
    doubt_sums(other);
    out_.emit({.operation = Operation::expect_unlike,
               .in = {one, other},
               .index = rule_.has_units,
               .otherwise = in_doubt()});
    out_.jump(otherwise);
    out_.place(equal);
  }

  const Candidate& candidate_;
  const matching::CompiledRule& rule_;
  Assembler& out_;
  std::vector<Slot> bindings_;
  ValueWriter values_;
  bool has_orders_ = false;
  Slot found_ = none;
  /// Where the code goes if only the matcher can tell.
  Label in_doubt_ = none;
};

}  // namespace

void write_attempt(const Candidate& candidate, Assembler& out, Linker& linker, Label otherwise) {
  const Assembler::Scope scope(out);
  RuleWriter(candidate, out, linker).write(otherwise);
}

}  // namespace hoist::pack::general
