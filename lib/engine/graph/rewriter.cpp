#include "rewriter.hpp"

#include <algorithm>

#include "hoist/support/diagnostic.hpp"

namespace hoist::graph {
namespace {

support::InputError ill_formed(Ir& ir, Name rule, const support::Place& place, Value root,
                               const support::InputError& cause) {
  return support::InputError(support::Diagnostic{
      .place = place,
      .message = "the rule '" + std::string(rule.text()) +
                 "' would make the graph ill-formed: " + cause.diagnostics().front().message,
      .notes = {{{}, "it matched at " + ir.print(ir.definition(root))}}});
}

}  // namespace

bool Rewriter::place(Name rule, const support::Place& place, std::span<const Value> roots,
                     pack::Subject::Node result, bool is_matched) try {
  if (placer_.prepare(roots, result, is_matched)) return true;
  refusal_ = placer_.refusal();
  return false;
} catch (const support::InputError& error) {
  throw ill_formed(editor_.ir(), rule, place, roots.front(), error);
}

Value Rewriter::sketch(Name rule, const support::Place& place, Value root, pack::Subject::Node result,
                       const Term& type) try {
  return placer_.sketch(root, result, type);
} catch (const support::InputError& error) {
  throw ill_formed(editor_.ir(), rule, place, root, error);
}

Status Rewriter::replace(Name rule, const support::Place& where, Value& focus, pack::Subject::Node result,
                         std::span<const Op> maybe_dead) {
  return place(rule, where, {&focus, 1}, result, true) ? commit(rule, {}, focus, maybe_dead) : Status::failed;
}

bool Rewriter::prepare(const RuleChoice& choice, std::size_t rule, Value focus) {
  const pack::Rule& written = *choice.all.entries()[rule].rule;
  const auto attempt = [&](std::span<const Value> roots) {
    subject_.start(focus);
    pack::Subject::Node node = focus.id;
    if (roots.size() > 1) {
      std::vector<pack::Subject::Node> nodes;
      for (const Value root : roots) nodes.push_back(root.id);
      subject_.see(roots);
      node = subject_.make(written.left, nodes).value_or(node);
    }
    const auto applied = choice.each[rule].apply(subject_, node);
    return applied && place(choice.all.names()[rule], written.place, roots, applied->result, true);
  };
  const std::optional<RootFinder>& finder = choice.root_finders[rule];
  return finder ? finder->any(editor_, focus, attempt) : attempt({&focus, 1});
}

Status Rewriter::apply_choice(const RuleChoice& choice, Value& focus) {
  const std::span<const Name> names = choice.all.names();
  std::size_t rule = 0;
  bool is_ready = false;
  const auto may_start = [&](std::size_t index) {
    return choice.root_finders[index]->may_be_root(editor_.ir(), focus, 0);
  };
  if (std::ranges::none_of(choice.with_several_roots, may_start)) {
    subject_.start(focus);
    const auto applied = choice.all.apply(subject_, focus.id);
    rule = applied ? applied->rule : names.size();
    is_ready = applied &&
               place(names[rule], choice.all.entries()[rule].rule->place, {&focus, 1}, applied->result, true);
    if (applied && !is_ready) ++rule;
  }
  while (!is_ready && rule < names.size() && !context_.stopped()) {
    is_ready = prepare(choice, rule, focus);
    if (!is_ready) ++rule;
  }
  if (context_.wants_misses()) report_misses(names.first(rule));
  if (is_ready) return commit(names[rule], choice.all.entries()[rule].strategies, focus);
  return context_.stopped() ? Status::stopped : Status::failed;
}

Status Rewriter::apply(const Action& action, Value& focus) {
  if (!subject_.definition(focus)) return Status::failed;
  if (action.rules) return apply_choice(*action.rules, focus);
  subject_.start(focus);
  const Value result = (*action.native)(subject_);
  if (result && place(action.name, action.plan->place, {&focus, 1}, result.id, false))
    return commit(action.name, {}, focus);
  if (context_.wants_misses()) report_misses({&action.name, 1});
  return context_.stopped() ? Status::stopped : Status::failed;
}

Status Rewriter::commit(Name rule, std::span<const std::string> strategies, Value& focus,
                        std::span<const Op> maybe_dead) {
  if (!context_.fire(rule)) {
    placer_.discard();
    return Status::stopped;
  }
  const Op root = editor_.ir().definition(focus);
  focus = placer_.commit(maybe_dead);
  if (context_.observed()) report_step(rule, strategies, root, focus);
  if (after_step) after_step();
  return context_.stopped() ? Status::stopped : Status::changed;
}

void Rewriter::erase_dead(std::span<const Op> ops) {
  static const Name name("eraseDead");
  editor_.start_step();
  editor_.erase_together(ops);
  editor_.erase_if_dead({});
  if (context_.observed()) report_step(name, {}, ops.front(), {});
  if (after_step) after_step();
}

void Rewriter::report_misses(std::span<const Name> rules) {
  context_.observers().misses(rules, Change{&editor_.ir()});
}

void Rewriter::report_step(Name rule, std::span<const std::string> strategies, Op root, Value replacement) {
  if (!strategies.empty()) {
    NamedSection section(context_, Name(strategies.front()));
    report_step(rule, strategies.subspan(1), root, replacement);
    return section.leave(Status::changed);
  }
  const Editor::Edits& edits = editor_.edits();
  const Change change{&editor_.ir(), root, replacement, edits.created, edits.modified, edits.erased};
  context_.observers().step(rule, change, change);
}

}  // namespace hoist::graph
