#include "prepared_rule.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "hoist/match/clauses.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"
#include "operators.hpp"
#include "outline.hpp"
#include "plain_pattern.hpp"

namespace hoist::egraph {
namespace {

bool has_binders(const pack::Rule& rule) {
  bool found = false;
  const auto search = [&](const Term& whole) {
    if (!whole) return;
    term::for_each_subterm(whole, [&](const Term& part, std::uint32_t /*depth*/) {
      return !(found = found || is_binder(part));
    });
  };
  search(rule.left);
  search(rule.right);
  for (const pack::Condition& condition : rule.conditions) {
    search(condition.pattern);
    search(condition.value);
  }
  return found;
}

void check_function(const pack::Rule& rule, const pack::Function& function) {
  const std::string opening = "the rule '" + rule.name + "' cannot run on an e-graph: it calls '" +
                              std::string(function.name.name()) + "', which ";
  const char* fix = "apply it before or after the saturation";
  if (!function.pure)
    throw support::InputError(rule.place,
                              opening + "is impure, and a rule may be tried there any number of times", fix);
  if (function.reads_context && (function.needs_scope || function.on_subject))
    throw support::InputError(rule.place, opening + "reads its position, and a class of terms has none", fix);
}

}  // namespace

PreparedRule::PreparedRule(std::shared_ptr<const pack::Rule> rule)
    : source(std::move(rule)), name(source->name), compiled(*source) {
  bool binds = false;
  std::vector<const pack::Rule*> called{source.get()};
  for (std::size_t next = 0; next < called.size(); ++next) {
    const pack::Rule& caller = *called[next];
    binds = binds || has_binders(caller);
    for (const auto& function : caller.functions) {
      check_function(*source, *function);
      reads_context = reads_context || function->reads_context;
      asks_subject = asks_subject || function->on_subject;
      if (function->clauses == nullptr) continue;
      if (function->clauses->is_fact()) analyses.push_back(function->clauses);
      for (const auto& clause : function->clauses->rules()) {
        if (std::ranges::count(called, clause.get()) == 0) called.push_back(clause.get());
      }
    }
  }
  if (binds) {
    outline_source = {.name = source->name,
                      .place = source->place,
                      .left = outline_of(source->left).share(),
                      .right = Term::integer(0).share(),
                      .laws = source->laws};
    outline.emplace(outline_source);
    analyses.clear();
  }
  depth = depth_of_patterns(searched().rule);
  const auto has_pattern = [](const pack::matching::CompiledCondition& condition) {
    return condition.pattern && condition.pattern->form != pack::matching::Pattern::Form::variable;
  };
  is_plain = PlainPattern::suits(searched()) && std::ranges::none_of(searched().conditions, has_pattern);
  if (is_plain && !binds && !reads_context && !asks_subject && source->right.size() <= CutRule::largest_right)
    cut.emplace(compiled);
}

}  // namespace hoist::egraph
