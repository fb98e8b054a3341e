#include "hoist/machine/rule_set.hpp"

#include <algorithm>
#include <array>

#include "compiled_rules.hpp"
#include "hoist/machine/detail/generator.hpp"
#include "hoist/machine/native.hpp"
#include "hoist/match/detail/large_stack.hpp"
#include "hoist/match/listener.hpp"
#include "machine.hpp"

namespace hoist::pack {

using engine::Positions;

RuleSet::Compiled::Compiled(std::vector<Entry> all_entries, Options given_options)
    : written(std::move(all_entries)), options(std::move(given_options)) {
  for (const Entry& entry : written) {
    for (auto& variant : matching::variants_of(entry.rule)) {
      entries.push_back({std::move(variant)});
      written_as.push_back(static_cast<std::uint32_t>(written_names.size()));
    }
    written_names.emplace_back(entry.rule->name);
  }
  std::vector<std::pair<std::uint32_t, Depth>> rooted;
  for (const Entry& entry : entries) {
    names.emplace_back(entry.rule->name);
    const engine::Skeleton& skeleton = skeletons.emplace_back(*entry.rule, positions);
    properties = properties | Properties{true, false, skeleton.depth};
    for (const auto& function : entry.rule->functions) {
      properties = properties | Properties{function->pure, function->reads_context, 0};
    }
    bounded_depth =
        std::max(bounded_depth, skeleton.depth == unbounded ? skeleton.tested_depth : skeleton.depth);
    if (skeleton.tests.empty()) {
      depth_of_any_head = std::max(depth_of_any_head, skeleton.depth);
    } else {
      rooted.emplace_back(skeleton.tests.front().shape.head, skeleton.depth);
    }
  }
  if (!rooted.empty()) depth_of_head.resize(std::ranges::max(rooted).first + 1, depth_of_any_head);
  for (const auto& [head, depth] : rooted) depth_of_head[head] = std::max(depth_of_head[head], depth);
}

std::unique_ptr<const engine::StepCode> RuleSet::Compiled::make_step_code() const {
  std::vector<matching::IndexedRule> rules;
  std::vector<bool> is_certain;
  rules.reserve(entries.size());
  std::unique_ptr<const engine::StepCode> code;
  engine::on_large_stack([&] {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      rules.emplace_back(*entries[i].rule, skeletons[i], positions);
      is_certain.push_back(skeletons[i].is_certain);
    }
    engine::DecisionTree tree(skeletons, is_certain, positions);
    engine::PackedTree packed(tree);
    code = std::make_unique<engine::StepCode>(
        engine::StepCode{std::move(tree), std::move(packed), std::move(rules)});
  });
  return code;
}

const engine::MachineCode& RuleSet::Compiled::machine_code() const {
  return machine_code_.get([this] {
    auto code = std::make_unique<engine::MachineCode>();
    engine::on_large_stack([&] { code->program = engine::translate(*this); });
    if (code->program) code->bytecode = engine::Bytecode(*code->program);
    return code;
  });
}

const engine::FirstOrderPart& RuleSet::Compiled::first_order_part() const {
  return first_order_part_.get([this] {
    auto part = std::make_unique<engine::FirstOrderPart>();
    std::vector<Entry> found = engine::find_first_order_part(*this, part->other_heads);
    // A few plain rules among many others are seldom all that a term needs, and looking takes time.
    if (found.empty() || 2 * found.size() < entries.size()) return part;
    const auto compiled = std::make_shared<Compiled>(std::move(found), options);
    compiled->whole = this;
    part->rules.emplace(std::vector<Entry>()).compiled_ = compiled;
    part->innermost = part->rules->innermost();
    return part;
  });
}

const engine::LoadedModule& RuleSet::Compiled::native_module() const {
  return native_module_.get([this] {
    engine::GeneratedModule generated = engine::generate_module(*this);
    const auto* module = static_cast<const native::Module*>(options.native->load(generated.definitions));
    return std::make_unique<engine::LoadedModule>(
        engine::LoadedModule{module, std::move(generated.head_numbers)});
  });
}

namespace {

/// Calls `use` with the table that a match of `subject` fills: the children of each position.
template <class Use>
auto with_position_table(const RuleSet::Compiled& rules, const Term& subject, const Use& use) {
  const auto use_table = [&](const Term** children) {
    children[Positions::above_root] = &subject;
    return use(children);
  };
  std::array<const Term*, 128> few;  // NOLINT(*-member-init): an entry is set before it is read
  if (rules.positions.size() <= few.size()) return use_table(few.data());
  // On the stack all the same, since a failure must not allocate.
  const std::size_t bytes = rules.positions.size() * sizeof(void*);
  if (bytes <= std::size_t{32} << 10) return use_table(static_cast<const Term**>(__builtin_alloca(bytes)));
  return use_table(std::vector<const Term*>(rules.positions.size()).data());
}

/// One try of a rule set on one node.
class RuleAttempt {
 public:
  RuleAttempt(const RuleSet::Compiled& rules, const Term& subject, Context& context, const Term** children)
      : rules_(rules), code_(rules.step_code()), subject_(subject), context_(context), children_(children) {}

  Outcome<Term> run() {
    if (rules_.options.native && rules_.native_module().can_match()) {
      match_natively();
    } else {
      code_.packed.match(children_, [this](std::uint32_t rule) { return try_rule(rule); });
    }
    if (context_.stopped()) return Status::stopped;
    if (context_.observed())
      return detail::report_choice(rules_.written, rules_.written_names,
                                   result_ ? rules_.written_as[rule_] : rules_.written.size(), subject_,
                                   &result_, context_);
    if (!result_) return Status::failed;
    return context_.step(rules_.names[rule_], subject_, std::move(result_));
  }

 private:
  void match_natively() {
    const engine::LoadedModule& loaded = rules_.native_module();
    const auto attempt = [](void* self, unsigned rule) {
      return static_cast<RuleAttempt*>(self)->try_rule(rule);
    };
    loaded.module->match({reinterpret_cast<const native::Node* const**>(children_),
                          loaded.head_numbers.data(), static_cast<unsigned>(loaded.head_numbers.size()),
                          attempt, this});
  }

  /// True ends the search.
  bool try_rule(std::uint32_t rule) {
    rule_ = rule;
    CallListener* listener = context_.observed() ? CallListener::current() : nullptr;
    // The steps of a strategy in a condition are no part of the program's.
    const Mute mute(context_);
    result_ = listener == nullptr ? code_.rules[rule].apply(children_) : apply_heard(*listener);
    if (!context_.stopped()) return static_cast<bool>(result_);
    static_cast<void>(context_.miss(rules_.names[rule], subject_));  // so that the stop names this rule
    return true;
  }

  [[gnu::noinline, gnu::cold]] Term apply_heard(CallListener& listener) const {
    CallListener::Frame attempt(listener, *rules_.entries[rule_].rule, subject_);
    Term result = code_.rules[rule_].apply(children_);
    if (result) attempt.succeed(result);
    return result;
  }

  const RuleSet::Compiled& rules_;
  const engine::StepCode& code_;
  const Term& subject_;
  Context& context_;
  const Term** children_;
  std::uint32_t rule_ = 0;
  Term result_;
};

class RulesOnce : public StrategyBase<RulesOnce, Term> {
 public:
  explicit RulesOnce(std::shared_ptr<const RuleSet::Compiled> rules) : rules_(std::move(rules)) {}

  Outcome<Term> apply(const Term& term, Context& context) const {
    if (rules_->depth_for(term.head()) == 0 && !context.stopped()) {
      if (!context.observed()) return Status::failed;
      return detail::report_choice<Term>(rules_->written, rules_->written_names, rules_->written.size(), term,
                                         nullptr, context);
    }
    return with_position_table(*rules_, term, [&](const Term** children) {
      return RuleAttempt(*rules_, term, context, children).run();
    });
  }

  [[nodiscard]] Properties properties() const { return rules_->properties; }

  [[nodiscard]] Depth depth_at(const Term& term) const {
    if (const Depth depth = rules_->depth_for(term.head()); depth != unbounded) return depth;
    const auto is_unbounded = [&](std::uint32_t rule) {
      return rules_->skeletons[rule].depth == unbounded &&
             (rules_->skeletons[rule].is_exact ||
              matching::may_match(rules_->step_code().rules[rule].compiled(), term));
    };
    const bool may_look_deeper = with_position_table(*rules_, term, [&](const Term** children) {
      return rules_->step_code().packed.match(children, is_unbounded);
    });
    return may_look_deeper ? unbounded : rules_->bounded_depth;
  }

  void describe(Description& out) const {
    if (rules_->written_names.empty()) return out.operand("fail");
    const Names rest{std::span(rules_->written_names).subspan(1)};
    if (rest.names.empty()) return out.operand(rules_->written_names.front().text());
    out.infix(rules_->written_names.front().text(), " <+ ", rest, Binding::choice);
  }

 private:
  struct Names {
    std::span<const Name> names;

    void describe(Description& out) const {
      for (const Name& name : names) out << (&name == names.data() ? "" : " <+ ") << name.text();
    }
  };

  std::shared_ptr<const RuleSet::Compiled> rules_;
};

class RulesInnermost : public StrategyBase<RulesInnermost, Term> {
 public:
  explicit RulesInnermost(std::shared_ptr<const RuleSet::Compiled> rules)
      : step_by_step_(hoist::innermost(RulesOnce(rules))), rules_(std::move(rules)) {}

  Outcome<Term> apply(const Term& term, Context& context) const {
    if (context.observed()) return step_by_step(term, context);
    if (!rules_->machine_code().program) {
      const engine::FirstOrderPart& part = rules_->first_order_part();
      return part.covers(term) ? part.innermost.apply(term, context) : step_by_step(term, context);
    }
    Term normal;
    const auto normalise = [&] { normal = engine::Machine(*rules_, context).normalise(term); };
    if (rules_->options.native) {
      engine::on_large_stack(normalise);
    } else {
      normalise();
    }
    if (!normal) return context.stopped() ? Status::stopped : step_by_step(term, context);
    // A term is its own normal form only if no rule applies to it.
    if (normal == term) return Status::unchanged;
    return Outcome<Term>(std::move(normal));
  }

  [[nodiscard]] Properties properties() const { return step_by_step_.properties(); }
  void describe(Description& out) const { step_by_step_.describe(out); }

 private:
  Outcome<Term> step_by_step(const Term& term, Context& context) const {
    return with_stack_room([&] { return step_by_step_.apply(term, context); });
  }

  Strategy<Term> step_by_step_;
  std::shared_ptr<const RuleSet::Compiled> rules_;
};

}  // namespace

RuleSet::RuleSet(std::vector<Entry> entries, Options options)
    : compiled_(std::make_shared<const Compiled>(std::move(entries), std::move(options))) {}

Strategy<Term> RuleSet::once() const { return RulesOnce(compiled_); }

Strategy<Term> RuleSet::innermost() const { return RulesInnermost(compiled_); }

bool RuleSet::suits_machine() const { return compiled_->machine_code().program != nullptr; }

bool RuleSet::suits_machine_on(const Term& term) const {
  return suits_machine() || compiled_->first_order_part().covers(term);
}

const RuleSet* RuleSet::first_order_part() const {
  if (suits_machine()) return nullptr;
  const std::optional<RuleSet>& part = compiled_->first_order_part().rules;
  return part ? &*part : nullptr;
}

RuleSet RuleSet::borrowed() const {
  RuleSet copy = *this;
  copy.compiled_ = std::shared_ptr<const Compiled>(std::shared_ptr<void>(), compiled_.get());
  return copy;
}

std::span<const RuleSet::Entry> RuleSet::entries() const { return compiled_->written; }

}  // namespace hoist::pack
