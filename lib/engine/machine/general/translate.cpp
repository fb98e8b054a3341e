#include <functional>
#include <map>

#include "hoist/match/clauses.hpp"
#include "hoist/match/detail/decision_tree.hpp"
#include "rule_writer.hpp"

namespace hoist::pack::general {
namespace {

using engine::Decision;
using engine::Positions;
using engine::Skeleton;

/// Lets the decision tree test `?c:int` too, since a cell's shape tells that.
void add_integer_tests(const matching::Pattern& pattern, std::uint32_t position, std::uint32_t parent_test,
                       const matching::CompiledRule& rule, const Positions& positions, Skeleton& skeleton) {
  const auto index = static_cast<std::uint32_t>(
      std::ranges::find(skeleton.tests, position, &Skeleton::Test::position) - skeleton.tests.begin());
  if (index < skeleton.tests.size()) {
    if (skeleton.tests[index].shape.any_arity || pattern.form != matching::Pattern::Form::node) return;
    for (const matching::Pattern& child : pattern.children) {
      if (const auto below = positions.find_child(position, child.position))
        add_integer_tests(child, *below, index, rule, positions, skeleton);
    }
  } else if (pattern.form == matching::Pattern::Form::variable && !rule.has_units &&
             (pattern.kinds & rule.variables[pattern.slot].kinds) == matching::kinds_named("int")) {
    if (parent_test != none) skeleton.tests[parent_test].children.push_back(index);
    skeleton.tests.push_back({position, any_integer, &pattern.source});
  }
}

/// Writes a choice of rules, or the clauses of a function, as its decision tree.
class ChoiceWriter {
 public:
  ChoiceWriter(Program& program, Linker& linker, const Function* function)
      : program_(program), linker_(linker), function_(function) {}

  void add(const std::shared_ptr<const Rule>& written) {
    bool is_compiled = true;
    for (auto& variant : matching::variants_of(written)) {
      const Rule& source = *program_.variants.emplace_back(std::move(variant));
      Skeleton skeleton(source, positions_);
      const matching::CompiledRule& rule = program_.rules.emplace_back(
          source, skeleton.is_exact ? SIZE_MAX : matching::PatternCompiler::max_parts);
      for (Skeleton::Test& test : skeleton.tests) {
        if (test.pattern->is(term::Kind::big_integer)) test.shape = any_integer;
      }
      const auto number = static_cast<std::uint32_t>(program_.rule_names.size());
      candidates_.push_back({&rule, std::move(skeleton), function_ != nullptr ? none : number, function_,
                             reason_for_matcher(rule).empty()});
      is_compiled = is_compiled && candidates_.back().is_compiled;
    }
    if (function_ != nullptr) return;
    program_.rule_names.emplace_back(written->name);
    const auto may_call = [](const auto& function) { return is_self_contained(*function); };
    ++(is_compiled && std::ranges::all_of(written->functions, may_call) ? program_.compiled_rules
                                                                        : program_.other_rules);
  }

  [[nodiscard]] bool may_match_integer() const {
    return std::ranges::any_of(candidates_, [](const Candidate& candidate) {
      return candidate.skeleton.tests.empty() || candidate.skeleton.tests[0].shape.head == any_integer.head;
    });
  }

  void write(Procedure& procedure) {
    std::vector<Skeleton> skeletons;
    std::vector<bool> is_certain;
    for (Candidate& candidate : candidates_) {
      if (candidates_.size() <= most_rules_with_integer_tests)
        add_integer_tests(candidate.rule->left, Positions::root, none, *candidate.rule, positions_,
                          candidate.skeleton);
      skeletons.push_back(candidate.skeleton);
      is_certain.push_back(candidate.skeleton.is_certain && function_ == nullptr);
    }
    tree_.emplace(skeletons, is_certain, positions_);
    sites_.resize(candidates_.size());
    outlined_.assign(candidates_.size(), none);
    for (std::uint32_t at = 0; at < tree_->size(); ++at) {
      if ((*tree_)[at].kind == Decision::Kind::attempt) ++sites_[(*tree_)[at].rule];
    }
    write_procedure(procedure, [&](Assembler& out, Label failed) {
      if (function_ != nullptr)
        out.emit(
            {.operation = Operation::enter, .index = !function_->clauses->is_fact(), .otherwise = failed});
      write_decision(out, tree_->root(), {engine::DecisionTree::failure, failed});
    });
  }

 private:
  using Operation = Instruction::Operation;

  /// Compilers take time out of all proportion over a long function.
  static constexpr std::size_t longest_with_rules_inside = 300;
  static constexpr std::size_t least_decisions_to_split = 1000;
  static constexpr std::size_t least_cases_to_split = 4;
  /// Among more, other tests have told the rules apart, and these would only lengthen the tree.
  static constexpr std::size_t most_rules_with_integer_tests = 500;

  /// The decision that failures lead to, and where its code will be.
  struct Exit {
    std::uint32_t decision;
    Label label;
  };

  void write_procedure(Procedure& procedure, const std::function<void(Assembler&, Label)>& write_body) {
    Assembler out(program_, procedure, positions_, function_ != nullptr);
    const Label failed = out.new_label();
    write_body(out, failed);
    out.place(failed);
    out.emit({.operation = Operation::finish, .index = none});
    out.finish();
  }

  void write_decision(Assembler& out, std::uint32_t at, Exit exit) {
    const Assembler::Scope scope(out);
    while (at != exit.decision) {
      const Decision& decision = (*tree_)[at];
      if (function_ != nullptr && decision.kind == Decision::Kind::test &&
          decision.position == Positions::root) {
        at = case_for_arguments(decision, out.arguments().size());
        continue;
      }
      const Label next = out.new_label();
      if (decision.kind == Decision::Kind::test) {
        write_test(out, decision, next, exit);
      } else if (decision.kind == Decision::Kind::attempt) {
        write_candidate(out, decision.rule, next);
      } else {
        write_decision(out, decision.first, {decision.next, next});
      }
      out.place(next);
      at = decision.next;
    }
    out.jump(exit.label);
  }

  static std::uint32_t case_for_arguments(const Decision& root, std::size_t count) {
    for (const Decision::Case& option : root.cases) {
      if (option.shape.any_arity || option.shape.detail == count) return option.target;
    }
    return root.next;
  }

  void write_test(Assembler& out, const Decision& test, Label otherwise, Exit exit) {
    Dispatch table{{}, otherwise};
    for (const Decision::Case& option : test.cases) table.cases.emplace_back(option.shape, out.new_label());
    out.dispatch(out.at(test.position), table);
    for (std::size_t i = 0; i < test.cases.size(); ++i) {
      out.place(table.cases[i].second);
      out.note_arity(test.position, test.cases[i].shape.detail);
      write_branch(out, test.cases[i].target, exit);
    }
  }

  void write_branch(Assembler& out, std::uint32_t at, Exit exit) {
    if (tree_->size() < least_decisions_to_split || (*tree_)[at].kind != Decision::Kind::test ||
        (*tree_)[at].cases.size() < least_cases_to_split)
      return write_decision(out, at, exit);
    const std::uint32_t part = add_part(out, [&](Assembler& own, Label failed) {
      own.note_arities_of(out);
      write_decision(own, at, {exit.decision, failed});
    });
    call_part(out, part, exit.label);
  }

  /// A rule that the tree has in several places is a procedure of its own.
  void write_candidate(Assembler& out, std::uint32_t index, Label otherwise) {
    const Candidate& candidate = candidates_[index];
    if (sites_[index] == 1 && tree_->size() < least_decisions_to_split &&
        out.size() < longest_with_rules_inside)
      return write_attempt(candidate, out, linker_, otherwise);
    const Assembler::Scope scope(out);
    if (candidate.is_compiled && candidate.rule->rule.laws.empty()) {
      for (const auto& [one, other] : candidate.skeleton.repeats)
        out.emit({.operation = Operation::expect_equal,
                  .in = {out.at(one), out.at(other)},
                  .otherwise = otherwise});
    }
    if (outlined_[index] == none) {
      outlined_[index] = add_part(
          out, [&](Assembler& own, Label failed) { write_attempt(candidate, own, linker_, failed); });
    }
    call_part(out, outlined_[index], otherwise);
  }

  /// A procedure of its own, on the same subject.
  std::uint32_t add_part(const Assembler& out, const std::function<void(Assembler&, Label)>& write_body) {
    const auto number = static_cast<std::uint32_t>(program_.procedures.size());
    write_procedure(
        program_.procedures.emplace_back(Procedure{static_cast<std::uint32_t>(out.arguments().size())}),
        write_body);
    return number;
  }

  static void call_part(Assembler& out, std::uint32_t procedure, Label otherwise) {
    const Assembler::Scope scope(out);
    const Slot result = out.compute({.operation = Operation::call,
                                     .index = procedure,
                                     .otherwise = otherwise,
                                     .operands = out.arguments()});
    out.emit({.operation = Operation::finish, .in = {result}, .index = none});
  }

  Program& program_;
  Linker& linker_;
  const Function* function_;
  Positions positions_;
  std::vector<Candidate> candidates_;
  std::optional<engine::DecisionTree> tree_;
  std::vector<std::uint32_t> sites_;
  std::vector<std::uint32_t> outlined_;
};

class Translator final : public Linker {
 public:
  explicit Translator(Program& program) : program_(program) {}

  void translate_all() {
    for (const Tactic& tactic : program_.tactics) program_.tactic_numbers.push_back(number_for(tactic));
    for (; !pending_.empty(); pending_.pop_front()) pending_.front()();
    for (Procedure& procedure : program_.procedures) {
      for (Dispatch& table : procedure.dispatches) resolve(table, program_.shapes);
    }
  }

  Callee callee(const Function& function, std::size_t arity) override {
    const auto [entry, is_new] = callees_.try_emplace({function.clauses, arity});
    if (!is_new) return entry->second;
    const std::uint32_t procedure = add_procedure(arity);
    pending_.emplace_back([this, &function, procedure] {
      ChoiceWriter writer(program_, *this, &function);
      for (const auto& clause : function.clauses->rules()) {
        const auto is_run = [](const Term& part) { return part.is(term::Kind::meta_run); };
        if (clause->left.arity() == program_.procedures[procedure].arity ||
            std::ranges::any_of(clause->left.children(), is_run))
          writer.add(clause);
      }
      writer.write(program_.procedures[procedure]);
    });
    return entry->second = {procedure, function.clauses->is_fact() ? program_.note_count++ : none};
  }

  std::uint32_t normaliser(const RuleSet& rules) override {
    const std::uint32_t number = choice(rules);
    if (program_.choices[number].note == none) program_.choices[number].note = program_.note_count++;
    return number;
  }

 private:
  std::uint32_t number_for(const Tactic& tactic) {
    if (tactic.rules)
      return tactic.kind == Tactic::Kind::rules ? choice(*tactic.rules) : normaliser(*tactic.rules);
    if (tactic.kind == Tactic::Kind::is_call)
      return program_.shapes.add({tactic.symbol.id(), false, tactic.count});
    return tactic.kind == Tactic::Kind::remembered ? program_.note_count++ : none;
  }

  std::uint32_t add_procedure(std::size_t arity) {
    program_.procedures.push_back({static_cast<std::uint32_t>(arity)});
    return static_cast<std::uint32_t>(program_.procedures.size() - 1);
  }

  std::uint32_t choice(const RuleSet& rules) {
    const auto [entry, is_new] =
        choices_.try_emplace(&rules.compiled(), static_cast<std::uint32_t>(program_.choices.size()));
    if (!is_new) return entry->second;
    Choice& made = program_.choices.emplace_back(Choice{add_procedure(1)});
    pending_.emplace_back([this, rules, &made] {
      ChoiceWriter writer(program_, *this, nullptr);
      for (const RuleSet::Entry& each : rules.entries()) writer.add(each.rule);
      made.rewrites_integers = writer.may_match_integer();
      writer.write(program_.procedures[made.procedure]);
    });
    return entry->second;
  }

  Program& program_;
  std::map<const RuleSet::Compiled*, std::uint32_t> choices_;
  std::map<std::pair<const Clauses*, std::size_t>, Callee> callees_;
  std::deque<std::function<void()>> pending_;
};

}  // namespace

std::unique_ptr<Program> translate(std::vector<Tactic> tactics) {
  auto program = std::make_unique<Program>();
  program->tactics = std::move(tactics);
  Translator(*program).translate_all();
  if (program->note_count > cells::most_notes || program->shapes.size() > Shapes::most) return nullptr;
  return program;
}

}  // namespace hoist::pack::general
