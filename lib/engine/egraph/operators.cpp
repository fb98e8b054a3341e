#include "operators.hpp"

#include <algorithm>

#include "hoist/match/functions.hpp"
#include "hoist/match/views.hpp"

namespace hoist::egraph {

Op Operators::of(const Term& like, std::size_t arity) {
  if (arity == 0 && open_children(like).empty()) return add(like, 0);
  const auto over_blanks = [&] {
    std::vector<Term> blanks(arity, Term::integer(0));
    return add(like.rebuild(blanks), arity);
  };
  if (!like.is(term::Kind::call) || like.has_attributes()) return over_blanks();
  const auto [entry, is_new] = calls_.try_emplace(std::uint64_t{like.head()} << 32U | arity);
  if (is_new) entry->second = over_blanks();
  return entry->second;
}

Op Operators::add(const Term& form, std::size_t arity) {
  if (const auto known = by_form_.find(form); known != by_form_.end()) return known->second;
  const auto op = static_cast<Op>(entries_.size() << 2U | std::min<std::size_t>(arity, wide));
  entries_.push_back({form, op});
  by_form_.emplace(form, op);
  if (form.has_attributes() || form.parameter_type()) {
    const Op bare =
        add(form.parameter_type() ? Term::lambda(form.symbol(), form[0]) : form.with_attributes({}), arity);
    entries_[index_of(op)].shape = bare;
  }
  return op;
}

Term Operators::make(Op op, std::span<Term> children, term::Symbol name) const {
  const Term& like = form(op);
  if (children.empty()) return like;
  if (name.empty() || name == like.symbol()) return like.rebuild(children);
  const Term binder = like.is(term::Kind::let)
                          ? Term::let(name, std::move(children[0]), std::move(children[1]))
                          : Term::lambda(name, std::move(children[0]), like.parameter_type());
  return binder.with_attributes(like.attributes());
}

std::span<const Term> open_children(const Term& term) {
  return pack::Views::is_boundary(term) ? std::span<const Term>() : term.children();
}

bool is_constant(const Term& term) {
  using term::Kind;
  if (term.is_symbol())
    return term.head() == pack::truth(true).head() || term.head() == pack::truth(false).head();
  return term.is(Kind::integer) || term.is(Kind::big_integer) || term.is(Kind::real) || term.is(Kind::string);
}

}  // namespace hoist::egraph
