#include "hoist/array/natives.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "analysis.hpp"
#include "hoist/array/target.hpp"
#include "hoist/pack/registry.hpp"
#include "hoist/term/binders.hpp"
#include "loop_scope.hpp"
#include "measures.hpp"
#include "separate.hpp"
#include "stages.hpp"

namespace hoist::array {
namespace detail {
namespace {

using pack::Arguments;
using pack::ParameterKind;
using TermStrategy = Strategy<Term>;

constexpr std::int64_t max_loops = 32;
constexpr int max_refusal_rank = 9;

// Rules.

RewriteResult<Term> unfold_derived(const Term& term) {
  const Builtin* builtin = called_builtin(term);
  if (builtin == nullptr || !builtin->definition) return Failure();
  Term body = builtin->definition;
  for (std::size_t parameter = 0; parameter < term.arity(); ++parameter) body = body[0];
  return term::instantiate(body, term.children());
}

RewriteResult<Term> beta_to_let(const Term& term) {
  if (!term.is(Term::Kind::apply) || !term[0].is(Term::Kind::lambda) || term[0].parameter_type())
    return Failure();
  std::vector<Term> more;
  for (const Term& argument : term.children().subspan(2)) more.push_back(term::shift(argument, 1));
  return Term::let(term[0].symbol(), term[1], Term::apply(term[0][0], more));
}

RewriteResult<Term> uncurry(const Term& term) {
  if (!term.is(Term::Kind::apply) || !term[0].is(Term::Kind::call)) return Failure();
  const std::span<const Builtin> ways = builtins_named(term[0].symbol());
  if (ways.empty() || term[0].arity() + term.arity() - 1 > ways.back().parameters.size()) return Failure();
  std::vector<Term> arguments(term[0].children().begin(), term[0].children().end());
  arguments.insert(arguments.end(), term.children().begin() + 1, term.children().end());
  return Term::call(term[0].symbol(), arguments);
}

/// From `reduceSeq(fun s k => map(fun i => e, is), z, ks)`
/// to `map(fun i => reduceSeq(fun s k => e', get(i, z), ks), is)`, where `e'` has `s` for `get(i, s)`.
RewriteResult<Term> sink_reduction(const Term& term) {
  if (term.name() != "reduceSeq" || !is_loop(term)) return Failure();
  const Term total = Term::fresh_local(term[0].symbol());
  const Term step = Term::fresh_local(term[0][0].symbol());
  const Term map = term::instantiate(term[0][0][0], std::array{total, step});
  if (map.name() != "map" || !is_loop(map) || term::uses_variable(term[0][0][0][1], 0) ||
      term::uses_variable(term[0][0][0][1], 1)) {
    return Failure();
  }
  if (term[0].parameter_type() || map[0].parameter_type()) return Failure();
  const Term index = Term::fresh_local(map[0].symbol());
  const Term element = Term::fresh_local(term[0].symbol());
  const Term own = Term::call("get", {index, total});
  bool reads_others = false;
  const Term body =
      term::replace(term::instantiate(map[0][0], index), [&](const Term& part, std::uint32_t /*binders*/) {
        reads_others = reads_others || part == total;
        return part == own ? element : Term();
      });
  if (reads_others) {
    return because(
        "an element depends on other elements of the step before, so the loops cannot be exchanged",
        max_refusal_rank);
  }
  const Term reduction = Term::call(
      "reduceSeq", {term::close_lambda(element, term::close_lambda(step, body, term[0][0].parameter_type())),
                    Term::call("get", {index, term[1]}), term[2]});
  return Term::call("map", {term::close_lambda(index, reduction), map[1]});
}

// Conditions.

bool may_divide(const Term& size, const Term& array) {
  if (size.is(Term::Kind::real) || size.is(Term::Kind::string) || size.is(Term::Kind::list)) return false;
  if (!size.is(Term::Kind::integer)) return true;
  if (size.as_integer() <= 0) return false;
  const Term length = length_here(array);
  return !length.is(Term::Kind::integer) || length.as_integer() % size.as_integer() == 0;
}

/// A primitive that lacks arguments is a function too.
bool is_function(const Term& term) {
  if (term.is(Term::Kind::lambda)) return true;
  return term.is(Term::Kind::call) && !builtins_named(term.symbol()).empty() &&
         called_builtin(term) == nullptr;
}

bool is_used_once(const Term& function) {
  if (!function.is(Term::Kind::lambda) || term::count_uses(function[0], 0) > 1) return false;
  bool is_repeated = false;
  term::for_each_subterm(function[0], [&](const Term& part, std::uint32_t binders) {
    if (part.loose() <= binders) return false;
    if (!is_function(part)) return true;
    is_repeated = is_repeated || term::uses_variable(part, binders);
    return false;
  });
  return !is_repeated;
}

pack::Function in_context(std::string_view name, std::size_t arity, Term (*call)(std::span<const Term>)) {
  return {.name = term::Symbol(name),
          .min_arity = arity,
          .max_arity = arity,
          .reads_context = true,
          .call = call};
}

// Strategies.

bool is_reduction(const Term& term) {
  const Builtin* builtin = called_builtin(term);
  return builtin != nullptr &&
         (builtin->primitive == Primitive::reduce || builtin->primitive == Primitive::ifold ||
          builtin->name == "dot" || builtin->name == "sum");
}

bool is_map(const Term& term) {
  const Builtin* builtin = called_builtin(term);
  return builtin != nullptr && (builtin->primitive == Primitive::map || builtin->name == "map2D" ||
                                builtin->name == "generate" || builtin->name == "build");
}

TermStrategy test_of(std::string_view name, bool (*holds)(const Term&)) {
  return predicate<Term>(name, holds).pure();
}

// Taking and giving the erased type keeps to one instance of each combinator.

TermStrategy either(const TermStrategy& test, const TermStrategy& then, const TermStrategy& otherwise) {
  return if_then_else(test, then, otherwise);
}

/// `loop(n, s)`: `s` on the nth loop of a nest, past the binders and layout steps between them.
TermStrategy at_loop(const Arguments& arguments) {
  const std::int64_t depth = arguments.integer(0);
  if (depth < 1 || depth > max_loops)
    arguments.reject(0, "loops are numbered from 1 to " + std::to_string(max_loops));
  const TermStrategy over_indices = arguments.parse("overIndices");
  const TermStrategy is_binder = test_of(
      "isBinder", [](const Term& term) { return term.is(Term::Kind::let) || term.is(Term::Kind::lambda); });
  TermStrategy action = arguments.strategy(1);
  for (std::int64_t level = depth; level > 0; --level) {
    if (level < depth) action = term::function(action);
    action = fix<Term>([=](const TermStrategy& self) {
      const TermStrategy past_layout =
          either(test_of("isLayoutStep", is_layout_step), term::argument(self), seq(over_indices, self));
      return either(test_of("isLoop", is_loop), action, either(is_binder, term::body(self), past_layout));
    });
  }
  return action;
}

std::string on_loop(std::size_t number, const std::string& strategy) {
  return "loop(" + std::to_string(number) + ", " + strategy + ")";
}

/// Fills the positions from the outside, raising the wanted loop to each by swaps with its neighbour.
TermStrategy reorder(const Arguments& arguments) {
  if (arguments.size() > max_loops) arguments.reject(max_loops, "too many loops");
  std::vector<std::int64_t> order(arguments.size());
  std::iota(order.begin(), order.end(), 1);
  std::string steps = on_loop(order.size(), "id");
  for (std::size_t position = 0; position < order.size(); ++position) {
    const auto wanted = std::find(order.begin() + static_cast<std::ptrdiff_t>(position), order.end(),
                                  arguments.integer(position));
    if (wanted == order.end()) {
      arguments.reject(
          position, "reorder needs each of the numbers from 1 to " + std::to_string(order.size()) + " once");
    }
    for (auto at = static_cast<std::size_t>(wanted - order.begin()); at > position; --at) {
      steps += " ; " + on_loop(at, "swapLoops");
      std::swap(order[at - 1], order[at]);
    }
  }
  return arguments.parse(steps);
}

/// Splits each loop, from the inside, and then brings the outer halves to the front.
TermStrategy tile(const Arguments& arguments) {
  const std::size_t loops = arguments.size();
  if (2 * loops > max_loops) arguments.reject(max_loops / 2, "too many loops");
  std::string steps = "(isMap <+ schedules.needsMap)";
  std::string outer_halves;
  std::string inner_halves;
  for (std::size_t number = loops; number > 0; --number) {
    const std::int64_t size = arguments.integer(number - 1);
    if (size < 1) arguments.reject(number - 1, "a tile's size must be positive");
    steps += " ; " + on_loop(number, "split(" + std::to_string(size) + ")");
    outer_halves.insert(0, ", " + std::to_string(2 * number - 1));
    inner_halves.insert(0, ", " + std::to_string(2 * number));
  }
  return arguments.parse(steps + " ; reorder(" + outer_halves.substr(2) + inner_halves + ")");
}

TermStrategy refuse(const Arguments& arguments) {
  if (!arguments.term(0).is(Term::Kind::string)) arguments.reject(0, "the reason must be a string");
  const Reason reason = [text = arguments.term(0).share()] { return std::string(text.as_string()); };
  const auto rank = static_cast<int>(std::clamp<std::int64_t>(arguments.integer(1), 0, max_refusal_rank));
  return rule<Term>(
             "", [reason, rank](const Term& /*term*/) { return RewriteResult<Term>(because(reason, rank)); })
      .pure();
}

}  // namespace
}  // namespace detail

void register_natives(pack::Registry& registry) {
  using namespace detail;  // NOLINT(google-build-using-namespace)
  // After a step, `norm` tries a rule again on each ancestor within `depth` levels.
  const auto add_rule = [&](const char* name, RewriteResult<Term> (*rewrite)(const Term&), Depth depth) {
    registry.add_rule(name, {}, [rewrite, depth](const Arguments& arguments) -> TermStrategy {
      return rule<Term>(arguments.name(), rewrite).pure().depth(depth);
    });
  };
  add_rule("unfoldDerived", unfold_derived, 2);
  add_rule("betaToLet", beta_to_let, 2);
  add_rule("uncurry", uncurry, 2);
  add_rule("sinkReduction", sink_reduction, unbounded);
  for (const auto& [name, rewrite] :
       {std::pair("fuseByElement", &fuse_by_element), std::pair("shareWindows", &share_windows),
        std::pair("unflattenLoop", &unflatten_loop)}) {
    registry.add_rule(name, {}, [rewrite = rewrite](const Arguments& arguments) -> TermStrategy {
      return rule<Term>(arguments.name(), rewrite).pure();
    });
  }
  registry.add_rule(
      "computeInStrips", {{ParameterKind::integer}}, [](const Arguments& arguments) -> TermStrategy {
        return rule<Term>(arguments.name(), [height = arguments.integer(0)](
                                                const Term& term) { return compute_in_strips(term, height); })
            .pure();
      });
  for (const FirstPass first : {FirstPass::rows, FirstPass::columns}) {
    registry.add_rule(first == FirstPass::rows ? "separateDot" : "separateDotByColumns", {},
                      [first](const Arguments& arguments) -> TermStrategy {
                        return rule<Term>(arguments.name(), [first](const Term& term, Context& /*context*/) {
                          return separate_dot(term, first);
                        });
                      });
  }

  const auto add_test = [&](const char* name, bool (*holds)(const Term&)) {
    registry.add_strategy(name, {}, [=](const Arguments& /*arguments*/) { return test_of(name, holds); });
  };
  add_test("isMap", is_map);
  add_test("isComputingMap", [](const Term& term) {
    return is_map(term) &&
           !is_layout(calls(term, Primitive::map) ? term.with_child(1, Term::list({})) : term);
  });
  add_test("isSlide", [](const Term& term) { return calls(term, Primitive::slide); });
  add_test("isReduce", is_reduction);
  add_test("isLayoutStep", is_layout_step);
  registry.add_strategy("loop", {{ParameterKind::integer, ParameterKind::strategy}}, at_loop);
  registry.add_strategy("reorder", {{ParameterKind::integer}, true}, reorder);
  registry.add_strategy("tile", {{ParameterKind::integer}, true}, tile);
  registry.add_strategy("refuse", {{ParameterKind::term, ParameterKind::integer}}, refuse);

  register_type_guards(registry);
  register_measures(registry);
  set_target(registry, std::nullopt);
  registry.add_predicate("isLayout", is_layout);
  registry.add_predicate("isLayoutStep", is_layout_step);
  registry.add_predicate("isStored", [](const Term& term) { return calls(term, Primitive::to_mem); });
  registry.add_predicate("isSize", is_size);
  registry.add_predicate("isFunction", is_function);
  registry.add_predicate("isUsedOnce", is_used_once);
  registry.add_function(
      in_context("lengthOf", 1, [](std::span<const Term> terms) { return length_here(terms[0]); }));
  registry.add_function(in_context("mayDivide", 2, [](std::span<const Term> terms) {
    return Term::call(may_divide(terms[0], terms[1]) ? "true" : "false");
  }));
}

}  // namespace hoist::array
