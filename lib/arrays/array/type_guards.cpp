#include <algorithm>
#include <utility>
#include <vector>

#include "analysis.hpp"
#include "hoist/core/analysis.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/pack/registry.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::array::detail {
namespace {

/// What a term's numbers are by its look, in a program that has no type. Where two meet, the later wins. A
/// variable may be `either` an integer or a float; of a `free` symbol the program claims nothing.
enum class Look : std::uint8_t { integer, either, free, floating };

struct DeclaresSizes {
  using Value = bool;

  std::optional<bool> operator()(const Term& term, Facts<Term>& facts) const {
    return (term.parameter_type() && term.parameter_type().arity() != 0) ||
           std::ranges::any_of(term.children(),
                               [&](const Term& child) { return facts.of(*this, child) == true; });
  }
};

bool program_declares_sizes(Context* context) {
  return context != nullptr && context->parent<Term>() != nullptr &&
         fact_of(DeclaresSizes(), context->ancestor<Term>(0).node) == true;
}

bool is_size_variable(const Term& symbol) {
  Context* context = Context::current();
  if (!program_declares_sizes(context)) return false;
  bool found = false;
  for (std::size_t level = 0; level < context->depth(); ++level) {
    const Term& type = context->ancestor<Term>(level).node.parameter_type();
    if (type)
      term::for_each_subterm(type,
                             [&](const Term& part, std::uint32_t) { return !(found |= part == symbol); });
  }
  return found;
}

Look look_of(const Term& term, int& budget) {
  if (term.is(Term::Kind::integer) || calls(term, Primitive::length) || calls(term, Primitive::indices))
    return Look::integer;
  if (term.is(Term::Kind::real)) return Look::floating;
  if (term.is(Term::Kind::variable) || --budget < 0) return Look::either;
  const auto look = [&](const Term& part) { return look_of(part, budget); };
  if (term.is(Term::Kind::let) || calls(term, Primitive::get)) return look(term[1]);
  if (term.is(Term::Kind::apply)) return look(term[0]);
  if (calls(term, Primitive::pair) || calls(term, Primitive::zip)) {
    const Look first = look(term[0]);
    return first == look(term[1]) ? first : Look::either;
  }
  std::string_view parameters;
  if (term.is(Term::Kind::call)) {
    const std::span<const Builtin> ways = builtins_named(term.symbol());
    if (ways.empty()) return term.is_symbol() && is_size_variable(term) ? Look::integer : Look::free;
    if (ways[0].operation != nullptr && ways[0].operation->meaning.on_integers == nullptr)
      return Look::floating;
    if (called_builtin(term) == nullptr) return Look::either;
    if (calls(term, Primitive::cast))
      return scalar_named(term.name()) >= Scalar::real ? Look::floating : Look::integer;
    parameters = called_builtin(term)->parameters;
  }
  Look widest = Look::integer;
  for (std::size_t i = calls(term, Primitive::if_) ? 1 : 0; i < term.arity() && widest != Look::floating;
       ++i) {
    // Sizes give no elements, and an array that goes through a function may give others.
    const char role = parameters.empty() ? 'x' : parameters[i];
    const bool is_count = role == 'n' || (calls(term, Primitive::ifold) && i == 2);
    if (!is_count && (role != 'a' || parameters[0] != 'f')) widest = std::max(widest, look(term[i]));
  }
  return widest;
}

bool keeps_type_here(const Term& kept, const Term& other) {
  const std::vector<Type> own_types = types_here(kept);
  const std::vector<Type> other_types = types_here(other);
  for (const Type& own : own_types) {
    const Type& numbers = own.innermost();
    for (const Type& beside : other_types) {
      if (numbers != Scalar::real && common_type(numbers, beside.innermost()) != numbers) return false;
    }
  }
  if (!own_types.empty() && !other_types.empty()) return true;
  int budget = 500;
  const Look own = look_of(kept, budget);
  if (own >= Look::free) return true;
  const Look beside = look_of(other, budget);
  return beside == Look::integer || beside == Look::free;
}

/// What `ask` says of the types of two terms. The answer holds throughout the scope, or even everywhere, so a
/// shared subterm is rewritten only once.
template <class Ask>
bool answer_for_scope(const Term& first, const Term& second, const Ask& ask) {
  Context* context = Context::current();
  if (context == nullptr) return ask();
  auto& reads = hoist::detail::state_of(*context).reads;
  const auto earlier = reads;
  const bool answer = ask();
  const bool needs_scope = first.loose() != 0 || second.loose() != 0 || program_declares_sizes(context);
  reads = earlier;
  if (needs_scope) ++reads.scope;
  return answer;
}

bool keeps_type_beside(const Term& kept, const Term& other) {
  if (other.is(Term::Kind::integer) || kept.is(Term::Kind::real)) return true;
  return answer_for_scope(kept, other, [&] { return keeps_type_here(kept, other); });
}

bool is_sized_name(const Term& term) {
  return term.is(Term::Kind::call) && is_sized_integer(scalar_named(term.name()).value_or(Scalar::integer));
}

struct NamesSizedIntegers {
  using Value = bool;

  std::optional<bool> operator()(const Term& term, Facts<Term>& facts) const {
    const auto names = [&](const Term& part) { return facts.of(*this, part) == true; };
    return is_sized_name(term) || term.is(Term::Kind::big_integer) ||
           (term.parameter_type() && names(term.parameter_type())) ||
           std::ranges::any_of(term.children(), names);
  }
};

/// Whether the numbers of a term are known to be sized integers of a type that passes `test`.
bool has_sized_type(const Term& term, bool (*test)(Scalar)) {
  if (term.is(Term::Kind::integer) || term.is(Term::Kind::real)) return false;
  if (term.is(Term::Kind::big_integer)) return test(Scalar::u64);
  if (is_sized_name(term) && term.arity() == 1)
    return test(scalar_named(term.name()).value_or(Scalar::integer));
  Context* context = Context::current();
  if (context == nullptr) return false;
  auto& reads = hoist::detail::state_of(*context).reads;
  const auto earlier = reads;
  const Term program = context->parent<Term>() != nullptr ? context->ancestor<Term>(0).node : term;
  reads = earlier;
  // Most programs have none, and are spared the typing.
  if (fact_of(NamesSizedIntegers(), program) == false) return false;
  return answer_for_scope(term, term, [&] {
    return std::ranges::any_of(types_here(term), [&](const Type& type) {
      return type.innermost().is_scalar() && test(type.innermost().scalar());
    });
  });
}

/// An overflow of the other sized integers is no part of a program's meaning.
bool wraps(Scalar scalar) {
  return is_sized_integer(scalar) && scalar != Scalar::i32 && scalar != Scalar::i64;
}

}  // namespace

void register_type_guards(pack::Registry& registry) {
  registry.add_function(
      {.name = term::Symbol("keepsTypeBeside"),
       .min_arity = 2,
       .max_arity = 2,
       .reads_context = true,
       .call = [](std::span<const Term> terms) { return pack::truth(keeps_type_beside(terms[0], terms[1])); },
       .needs_scope = false});
  for (const auto& [name, test] :
       {std::pair("isSizedInteger", &is_sized_integer), std::pair("mayWrap", &wraps)}) {
    registry.add_function(
        {.name = term::Symbol(name),
         .reads_context = true,
         .call = [test = test](
                     std::span<const Term> terms) { return pack::truth(has_sized_type(terms[0], test)); },
         .needs_scope = false});
  }
}

}  // namespace hoist::array::detail
