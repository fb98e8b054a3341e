#include "analysis.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "hoist/core/analysis.hpp"
#include "hoist/match/stack.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::array::detail {
namespace {

using TermKind = Term::Kind;

bool is_number_literal(const Term& term) { return term.is(TermKind::integer) || term.is(TermKind::real); }

/// The length of an array, if its outermost call states it. Else null.
Term written_length(const Term& array) {
  if (array.is(TermKind::list)) return Term::integer(std::ssize(array.children()));
  if (calls(array, Primitive::indices) || calls(array, Primitive::take)) return array[0];
  if (calls(array, Primitive::zip) && array[0].is(TermKind::list)) return written_length(array[0]);
  return {};
}

Term untyped_length(Term array) {
  std::size_t dimension = 0;
  while (true) {
    if (Term written = written_length(array); written && dimension == 0) return written;
    if (calls(array, Primitive::get)) {
      ++dimension;
    } else if (calls(array, Primitive::transpose)) {
      if (dimension < 2) dimension = 1 - dimension;
    } else if (array.is(TermKind::list) && array.arity() > 0) {
      --dimension;
    } else if (dimension > 0 || (!calls(array, Primitive::map) && !calls(array, Primitive::zip))) {
      break;
    }
    array = array.children().back();
  }
  for (; dimension > 0; --dimension) array = Term::call("get", {Term::integer(0), array});
  return Term::call("length", {array});
}

/// `untyped_length`, which walks a pipeline of maps only once.
struct UntypedLength {
  using Value = Term;

  std::optional<Term> operator()(const Term& array, Facts<Term>& facts) const {
    if (written_length(array) || (!calls(array, Primitive::map) && !calls(array, Primitive::zip)))
      return untyped_length(array);
    return facts.of(*this, array.children().back());
  }
};

/// The value of the binder that is `level` below the root, as a term under `outside` ancestors.
Term bound_value(Context& context, std::size_t level, std::size_t& outside) {
  const Term& binder = context.ancestor<Term>(level).node;
  outside = level;
  if (binder.is(TermKind::let)) return binder[0];
  while (outside > 0 && context.ancestor<Term>(outside - 1).node.is(TermKind::lambda)) --outside;
  if (outside == 0) return {};
  const std::size_t position = level - outside + 1;
  const Ancestor<Term> caller = context.ancestor<Term>(--outside);
  const bool is_applied =
      caller.node.is(TermKind::apply) && caller.index == 0 && position < caller.node.arity();
  return is_applied ? caller.node[position] : Term();
}

/// `term` stands under the first `depth` ancestors.
std::optional<Term> closed_at(const Term& term, Context& context, std::size_t depth, int& budget) {
  if (term.loose() == 0) return term;
  bool is_closed = true;
  Term result = term::map_loose(term, [&](std::uint32_t index) {
    for (std::size_t level = depth; level-- > 0 && budget > 0;) {
      const Ancestor<Term> ancestor = context.ancestor<Term>(level);
      if (!ancestor.node.binds(ancestor.index) || index-- > 0) continue;
      std::size_t outside = 0;
      const Term value = bound_value(context, level, outside);
      --budget;
      if (const auto closed = value ? closed_at(value, context, outside, budget) : std::nullopt)
        return *closed;
      break;
    }
    is_closed = false;
    return Term::integer(0);
  });
  return is_closed ? std::optional(result) : std::nullopt;
}

bool only_rearranges(const Builtin& builtin) {
  if (builtin.definition) return is_layout(builtin.definition);
  return !is_scalar_operation(builtin.primitive) && builtin.schedule == Schedule::none &&
         builtin.primitive != Primitive::reduce && builtin.primitive != Primitive::to_mem &&
         builtin.primitive != Primitive::if_ && builtin.primitive != Primitive::mul_add &&
         builtin.primitive != Primitive::cast && builtin.primitive != Primitive::scan &&
         builtin.primitive != Primitive::scatter;
}

/// Whether this node computes nothing itself. Adds the children that hold data to `pending`.
bool is_layout_node(const Term& term, std::vector<const Term*>& pending) {
  const auto children = term.children();
  if (term.is(TermKind::apply) && term[0].is(TermKind::variable)) return false;
  const std::span<const Builtin> ways =
      term.is(TermKind::call) ? builtins_named(term.symbol()) : std::span<const Builtin>();
  if (ways.empty()) {
    for (const Term& child : children) pending.push_back(&child);
    return !term.is(TermKind::call) || term.arity() == 0;
  }
  const Builtin* called = called_builtin(term);
  const Builtin& builtin = called != nullptr ? *called : ways.back();
  if (builtin.primitive == Primitive::length) return true;
  for (std::size_t index = 0; index < children.size() && index < builtin.parameters.size(); ++index) {
    const Term& child = children[index];
    const bool is_unknown =
        child.is(TermKind::variable) || (child.is_symbol() && builtins_named(child.symbol()).empty());
    if (builtin.parameters[index] == 'f' && is_unknown) return false;
    const bool is_position =
        builtin.parameters[index] == 'n' || (builtin.primitive == Primitive::get && index == 0);
    if (!is_position) pending.push_back(&child);
  }
  return only_rearranges(builtin);
}

struct IsLayout {
  using Value = bool;

  std::optional<bool> operator()(const Term& term, Facts<Term>& facts) const {
    std::vector<const Term*> data;
    return is_layout_node(term, data) &&
           std::ranges::all_of(data, [&](const Term* child) { return facts.of(*this, *child) == true; });
  }
};

}  // namespace

const Builtin* called_builtin(const Term& term) {
  if (!term.is(TermKind::call)) return nullptr;
  const bool ends_in_array = term.arity() > 0 && !is_number_literal(term.children().back());
  return select_builtin(builtins_named(term.symbol()), term.arity(), ends_in_array);
}

bool calls(const Term& term, Primitive primitive) {
  const Builtin* builtin = called_builtin(term);
  return builtin != nullptr && builtin->primitive == primitive;
}

std::optional<Type> array_type_here(const Term& array) {
  const std::vector<Type> types = types_here(array);
  const auto differs = [&](const Type& type) {
    return !type.is_array() || type.shape() != types.front().shape();
  };
  if (types.empty() || std::ranges::any_of(types, differs)) return std::nullopt;
  return types.back();
}

Term length_here(const Term& array) {
  if (Term written = written_length(array); written && written.is(TermKind::integer)) return written;
  const std::optional<Type> type = array_type_here(array);
  if (type) return type->length().to_term();
  return fact_of(UntypedLength(), array).value_or(Term::call("length", {array}));
}

std::optional<Term> closed_here(const Term& term) {
  Context* context = Context::current();
  if (term.loose() == 0) return term;
  if (context == nullptr) return std::nullopt;
  int budget = 100;
  return closed_at(term, *context, context->depth(), budget);
}

bool is_layout(const Term& term) { return fact_of(IsLayout(), term) == true; }

bool is_size(const Term& term) {
  bool is_fixed = true;
  term::for_each_subterm(term, [&](const Term& part, std::uint32_t /*binders*/) {
    if (calls(part, Primitive::length)) return false;
    is_fixed = is_fixed && (part.is(TermKind::integer) || part.is_symbol() || calls(part, Primitive::add) ||
                            calls(part, Primitive::mul) || calls(part, Primitive::ceil_div));
    return is_fixed;
  });
  return is_fixed;
}

bool is_layout_step(const Term& term) {
  const Builtin* builtin = called_builtin(term);
  if (builtin == nullptr) return false;
  if (builtin->name != "map") {
    return builtin->primitive == Primitive::join || builtin->primitive == Primitive::take ||
           builtin->primitive == Primitive::transpose || builtin->primitive == Primitive::split;
  }
  if (!term[0].is(TermKind::lambda)) return false;
  const Term* inner = &term[0][0];
  if (inner->is(TermKind::variable)) return false;
  while (pack::with_stack_room([&] { return is_layout_step(*inner); })) inner = &inner->children().back();
  return inner->is(TermKind::variable) && inner->index() == 0;
}

}  // namespace hoist::array::detail
