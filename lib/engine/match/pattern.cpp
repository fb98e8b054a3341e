#include "hoist/match/detail/pattern.hpp"

#include <algorithm>
#include <string>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {
namespace {

/// Smaller terms are taken apart even without variables, so that a miss can name the part that differs.
constexpr std::uint32_t largest_ground_taken_apart = 32;

bool is_run_variable(const Term& term) { return term.is(term::Kind::meta_run); }

bool is_ground(const Term& source) {
  bool ground = true;
  term::for_each_subterm(source, [&](const Term& subterm, std::uint32_t) {
    ground = ground && !subterm.is(term::Kind::meta) && !is_run_variable(subterm);
    return ground;
  });
  return ground;
}

/// The identities of the subterms that have children and hold a pattern variable.
std::unordered_set<const void*> open_subterms(const Term& source) {
  std::unordered_set<const void*> open;
  std::unordered_set<const void*> seen;
  const auto is_open = [&](const Term& term) {
    return term.is(term::Kind::meta) || is_run_variable(term) ||
           (term.arity() > 0 && open.contains(term.identity()));
  };
  for (std::vector<std::pair<const Term*, std::uint32_t>> path{{&source, 0}}; !path.empty();) {
    const Term& node = *path.back().first;
    if (const std::uint32_t next = path.back().second++; next < node.arity()) {
      if (node[next].arity() > 0 && seen.insert(node[next].identity()).second)
        path.emplace_back(&node[next], 0);
      continue;
    }
    if (is_open(node) || std::ranges::any_of(node.children(), is_open)) open.insert(node.identity());
    path.pop_back();
  }
  return open;
}

bool is_binary_operation(const Term& source, const Laws& laws) {
  return source.is(laws.symbol, 2) && std::ranges::none_of(source.children(), is_run_variable);
}

}  // namespace

bool takes_run(const Term& parent, std::size_t index) {
  return parent.is(term::Kind::call) || parent.is(term::Kind::list) ||
         (parent.is(term::Kind::apply) && index > 0);
}

void check_parameter_type(const Term& term, const support::Place& place) {
  if (is_ground(term.parameter_type())) return;
  throw support::InputError(place, "a parameter's type cannot hold a pattern variable",
                            "leave the type out: `fun x => ?b[x]` matches any type, and keeps it");
}

void refuse_run(const Term& run, const support::Place& place) {
  const std::string name(run.name());
  throw support::InputError(place, "`?" + name + "...` can stand only among arguments or in a list",
                            "for its elements as one term, write `[?" + name + "...]`");
}

Pattern PatternCompiler::compile(const Term& source, const support::Place& place) {
  place_ = place;
  if (source.size() > largest_ground_taken_apart) open_subterms_ = open_subterms(source);
  return part(source, false);
}

bool PatternCompiler::is_compared_whole(const Term& source) const {
  if (source.arity() == 0) return is_ground(source);
  return source.size() > largest_ground_taken_apart && !open_subterms_.contains(source.identity());
}

Pattern PatternCompiler::part(const Term& source, bool may_be_run) {
  if (++parts_ > most_parts_) {
    throw support::InputError(
        place_, "the patterns of this rule have more than " + std::to_string(max_parts) + " parts",
        "split it into smaller rules");
  }
  Pattern pattern{.source = source, .binders = open_binders_};
  const Laws* laws = source.is(term::Kind::call) ? rule_.laws_of(source.symbol()) : nullptr;
  if (is_run_variable(source) && !may_be_run) refuse_run(source, place_of(source));
  if (is_run_variable(source) || source.is(term::Kind::meta)) {
    compile_variable(pattern);
  } else if (laws != nullptr && is_binary_operation(source, *laws) && !is_compared_whole(source)) {
    pattern.laws = laws;
    compile_operation(pattern);
  } else if (!is_compared_whole(source)) {
    compile_node(pattern);
    if (laws != nullptr && pattern.has_run) pattern.laws = laws;
  }
  if (pattern.laws != nullptr) {
    pattern.form = Pattern::Form::operation;
    pattern.has_choice = true;
  }
  for (const Pattern& child : pattern.children) {
    constexpr std::size_t most_held = 8;
    for (const std::uint32_t slot : child.held_variables) {
      if (pattern.held_variables.size() < most_held) pattern.held_variables.push_back(slot);
    }
    if (pattern.laws == nullptr) continue;
    if (child.laws == pattern.laws && laws->associative) pattern.written_units += child.written_units;
    if (laws->unit && child.source == laws->unit) ++pattern.written_units;
    pattern.spells_unit =
        pattern.spells_unit || child.spells_unit || (child.laws != laws && child.written_units > 0);
  }
  return pattern;
}

void PatternCompiler::compile_variable(Pattern& pattern) {
  const std::size_t known = variables_.size();
  pattern.form = is_run_variable(pattern.source) ? Pattern::Form::run : Pattern::Form::variable;
  pattern.slot = variables_.declare(pattern.source, place_of(pattern.source));
  ++variables_[pattern.slot].occurrences;
  if (pattern.form == Pattern::Form::variable && pattern.source.arity() == 0)
    pattern.held_variables = {pattern.slot};
  const std::span<const Term> parameters = pattern.source.children();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Term& parameter = parameters[i];
    if (!parameter.is(term::Kind::variable) || parameter.index() >= pattern.depth() ||
        std::ranges::count(parameters, parameter) != 1) {
      throw support::InputError(place_of(parameter),
                                "in a pattern, the brackets of `?" + std::string(pattern.source.name()) +
                                    "[…]` list distinct variables that the pattern binds",
                                "for a call, write parentheses");
    }
    if (pattern.slot == known) {
      variables_[known].binders[i] = open_binders_[pattern.depth() - 1 - parameter.index()];
    }
  }
}

void PatternCompiler::compile_operation(Pattern& pattern) {
  const Laws& laws = *pattern.laws;
  for (std::vector<const Term*> pending{&pattern.source[1], &pattern.source[0]}; !pending.empty();) {
    const Term& operand = *pending.back();
    pending.pop_back();
    if (laws.associative && is_binary_operation(operand, laws)) {
      pending.insert(pending.end(), {&operand[1], &operand[0]});
    } else {
      pattern.children.push_back(part(operand, false));
    }
  }
}

void PatternCompiler::compile_node(Pattern& pattern) {
  const Term& source = pattern.source;
  if (source.parameter_type()) check_parameter_type(source, place_of(source.parameter_type()));
  const bool variable_head = source.is(term::Kind::apply) && source[0].is(term::Kind::meta);
  pattern.form = variable_head ? Pattern::Form::application : Pattern::Form::node;
  if (pattern.is_binder()) pattern.slot = binder_count_++;
  std::size_t runs = 0;
  for (std::uint32_t i = 0; i < source.arity(); ++i) {
    if (source.binds(i)) open_binders_.push_back(pattern.slot);
    Pattern& child = pattern.children.emplace_back(part(source[i], takes_run(source, i)));
    if (source.binds(i)) open_binders_.pop_back();
    child.position = i;
    runs += child.form == Pattern::Form::run ? 1 : 0;
    pattern.has_choice = pattern.has_choice || child.has_choice || runs > 1;
  }
  pattern.has_run = runs > 0;
  // What the plain children bind narrows the choices in the others.
  if (!pattern.has_run && !variable_head)
    std::ranges::stable_sort(pattern.children, {}, &Pattern::has_choice);
}

}  // namespace hoist::pack::matching
