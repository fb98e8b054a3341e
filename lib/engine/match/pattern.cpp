#include "hoist/match/detail/pattern.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {
namespace {

/// Smaller terms are taken apart even without variables, so that a miss can name the part that differs.
constexpr std::uint32_t largest_ground_taken_apart = 32;

bool is_run_variable(const Term& term) { return term.is(term::Kind::meta_run); }

bool is_open_node(const Term& term) {
  return term.is(term::Kind::meta) || is_run_variable(term) || term.is(term::Kind::form);
}

/// Whether there is more to matching this node than to compare it.
bool needs_search(const Term& term) {
  return is_open_node(term) || term.has_attributes() ||
         (term.parameter_type() && !is_ground(term.parameter_type()));
}

std::set<std::string_view> names_bound_by(const Term& pattern) {
  std::set<std::string_view> names;
  term::for_each_part(pattern, [&](const Term& part, std::uint32_t) {
    if ((part.is(term::Kind::meta) || is_run_variable(part)) && !part.symbol().empty())
      names.insert(part.name());
    return true;
  });
  return names;
}

void mark_as_root(Pattern& pattern) {
  pattern.is_root = true;
  if (pattern.form == Pattern::Form::either) std::ranges::for_each(pattern.children, mark_as_root);
}

/// The identities of the subterms that have children and hold a pattern variable.
std::unordered_set<const void*> open_subterms(const Term& source) {
  std::unordered_set<const void*> open;
  std::unordered_set<const void*> seen;
  const auto is_open = [&](const Term& term) {
    return needs_search(term) || (term.arity() > 0 && open.contains(term.identity()));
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

bool is_ground(const Term& term) {
  bool ground = true;
  term::for_each_part(
      term, [&](const Term& part, std::uint32_t) { return ground = ground && !is_open_node(part); });
  return ground;
}

std::uint32_t kinds_named(std::string_view test) {
  constexpr std::uint32_t integers = bit_of(term::Kind::integer) | bit_of(term::Kind::big_integer);
  if (test == "int") return integers;
  if (test == "float") return bit_of(term::Kind::real);
  if (test == "number") return integers | bit_of(term::Kind::real);
  if (test == "string") return bit_of(term::Kind::string);
  if (test == "symbol") return bit_of(term::Kind::call);
  return test == "list" ? bit_of(term::Kind::list) : 0;
}

void refuse_run(const Term& run, const support::Place& place) {
  const std::string name(run.name());
  throw support::InputError(place, "`?" + name + "...` can stand only among arguments or in a list",
                            "for its elements as one term, write `[?" + name + "...]`");
}

Pattern PatternCompiler::compile_left_side() {
  if (!rule_.is_clause) {
    Pattern left = compile(rule_.left, rule_.place);
    mark_as_root(left);
    return left;
  }
  // A clause's arguments are matched one by one, whatever its name means elsewhere.
  place_ = rule_.place;
  open_subterms_ = open_subterms(rule_.left);
  Pattern left{.source = rule_.left, .written = rule_.left};
  compile_node(left);
  return left;
}

Pattern PatternCompiler::compile(const Term& source, const support::Place& place) {
  place_ = place;
  if (source.size() > largest_ground_taken_apart) open_subterms_.merge(open_subterms(source));
  return part(source, false);
}

bool PatternCompiler::is_compared_whole(const Term& source) const {
  if (source.arity() == 0) return !is_open_node(source);
  return !needs_search(source) && source.size() > largest_ground_taken_apart &&
         !open_subterms_.contains(source.identity());
}

Pattern PatternCompiler::part(const Term& source, bool may_be_run) {
  if (++parts_ > most_parts_) {
    throw support::InputError(
        place_, "the patterns of this rule have more than " + std::to_string(max_parts) + " parts",
        "split it into smaller rules");
  }
  if (source.is(term::Kind::form)) return compile_form(source);
  Pattern pattern{.source = source, .written = source, .binders = open_binders_};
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
  compile_attributes(pattern);
  for (const Pattern& child : pattern.children) {
    constexpr std::size_t most_held = 8;
    for (const std::uint32_t slot : child.held_variables) {
      if (pattern.held_variables.size() < most_held) pattern.held_variables.push_back(slot);
    }
    if (pattern.laws == nullptr) continue;
    if (child.laws == pattern.laws && laws->associative && !child.is_decorated())
      pattern.written_units += child.written_units;
    if (laws->unit && child.source == laws->unit) ++pattern.written_units;
    pattern.spells_unit =
        pattern.spells_unit || child.spells_unit || (child.laws != laws && child.written_units > 0);
  }
  return pattern;
}

Pattern PatternCompiler::compile_form(const Term& source) {
  if (source.is(term::Form::computed))
    throw support::InputError(place_of(source), "`$( )` cannot stand in a pattern",
                              "bind a variable here, and compare it in a condition");
  if (source.is(term::Form::either)) return compile_either(source);
  const bool is_test = source.is(term::Form::test);
  if (!is_test && source[1].is(term::Form::either)) {
    // Each alternative gets the name, since at the root one may take only a part of a sum.
    std::vector<Term> named;
    for (const Term& alternative : source[1].children()) named.push_back(source.with_child(1, alternative));
    return compile_either(source[1].rebuild(named));
  }
  Pattern pattern = part(source[is_test ? 0 : 1], false);
  if (is_test) {
    compile_test(pattern, source[1]);
  } else {
    pattern.aliases.push_back(part(source[0], false));
    variables_[pattern.aliases.back().slot].is_read = true;
  }
  pattern.written = source;
  compile_attributes(pattern);
  return pattern;
}

Pattern PatternCompiler::compile_either(const Term& source) {
  Pattern pattern{.form = Pattern::Form::either,
                  .source = source,
                  .written = source,
                  .binders = open_binders_,
                  .has_choice = true};
  const std::set<std::string_view> names = names_bound_by(source);
  for (const Term& alternative : source.children()) {
    const std::set<std::string_view> own = names_bound_by(alternative);
    for (const std::string_view name : names) {
      if (own.contains(name)) continue;
      throw support::InputError(
          place_of(alternative),
          "this alternative does not bind `?" + std::string(name) + "`, which another does",
          "bind the same variables in each, and write `?` for a part that the rule does not use");
    }
  }
  for (const Term& alternative : source.children()) {
    if (alternative.size() > largest_ground_taken_apart) open_subterms_.merge(open_subterms(alternative));
    pattern.children.push_back(part(alternative, false));
  }
  compile_attributes(pattern);
  return pattern;
}

void PatternCompiler::compile_test(Pattern& variable, const Term& test) {
  if (const std::uint32_t kinds = kinds_named(test.name()); kinds != 0) {
    variable.kinds = kinds;
    variable.only_leaves = test.name() != "list";
  } else {
    const Term call = Term::call(test.symbol(), {variable.source});
    variable.predicate = rule_.function_of(call);
    variable.only_leaves = demands_leaf(rule_, call);
    if (variable.predicate == nullptr) {
      throw support::InputError(
          place_of(test), "unknown test '" + std::string(test.name()) + "'",
          "a test is int, float, number, string, symbol, list, or a predicate of one argument");
    }
  }
  variables_[variable.slot].is_read = true;
}

void PatternCompiler::compile_attributes(Pattern& pattern) {
  const auto add = [&](term::Symbol name, const Term& value) {
    if (value.size() > largest_ground_taken_apart) open_subterms_.merge(open_subterms(value));
    pattern.attribute_names.push_back(name);
    pattern.attributes.push_back(part(value, false));
    pattern.has_choice = pattern.has_choice || pattern.attributes.back().has_choice;
    if (pattern.is_variable()) variables_[pattern.slot].is_read = true;
  };
  for (const Term& attribute : pattern.written.attributes()) add(attribute.symbol(), attribute[0]);
  // A binder that declares no type accepts any.
  if (pattern.written.parameter_type()) add({}, pattern.written.parameter_type());
}

void PatternCompiler::compile_variable(Pattern& pattern) {
  const std::size_t known = variables_.size();
  pattern.form = is_run_variable(pattern.source) ? Pattern::Form::run : Pattern::Form::variable;
  pattern.slot = pattern.is_wildcard() ? variables_.declare_unnamed()
                                       : variables_.declare(pattern.source, place_of(pattern.source));
  variables_[pattern.slot].is_run = pattern.form == Pattern::Form::run;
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
    if (pattern.slot == known && !pattern.is_wildcard()) {
      variables_[known].binders[i] = open_binders_[pattern.depth() - 1 - parameter.index()];
    }
  }
}

void PatternCompiler::compile_operation(Pattern& pattern) {
  const Laws& laws = *pattern.laws;
  for (std::vector<const Term*> pending{&pattern.source[1], &pattern.source[0]}; !pending.empty();) {
    const Term& operand = *pending.back();
    pending.pop_back();
    if (laws.associative && is_binary_operation(operand, laws) &&
        std::ranges::equal(operand.attributes(), pattern.source.attributes())) {
      pending.insert(pending.end(), {&operand[1], &operand[0]});
    } else {
      pattern.children.push_back(part(operand, false));
    }
  }
}

void PatternCompiler::compile_node(Pattern& pattern) {
  const Term& source = pattern.source;

  const bool variable_head = source.is(term::Kind::apply) && is_open_node(source[0]);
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
