#include "tags.hpp"

namespace hoist::pack::engine {
namespace {

bool is_binder(const Term& term) { return term.is(term::Kind::lambda) || term.is(term::Kind::let); }

/// What tells apart the nodes that a head and an arity do not; else null.
Term label_of(const Term& term) {
  using term::Kind;
  const bool is_plain =
      term.is(Kind::call) || term.is(Kind::list) || term.is(Kind::apply) || term.is(Kind::let);
  if (is_plain && !term.has_attributes()) return {};
  if (term.arity() == 0) return term;
  std::vector<Term> blanks(term.arity(), Term::integer(0));
  return term.rebuild(blanks);
}

std::uint64_t head_and_arity(const Term& term) { return std::uint64_t{term.head()} << 32U | term.arity(); }

}  // namespace

Tags::Tags(const Tags* base)
    : base_(base), widths_(base != nullptr ? base->widths_ : std::vector<std::uint32_t>{0}) {
  first_ = static_cast<std::uint32_t>(widths_.size());
  if (base == nullptr) return;
  numerals_begin_ = base->numerals_begin_;
  numerals_end_ = base->numerals_end_;
}

std::optional<std::uint32_t> Tags::find(const Term& term) const {
  if (const Term label = label_of(term)) {
    const auto found = by_label_.find(label);
    return found == by_label_.end() ? std::nullopt : std::optional(found->second);
  }
  const auto found = by_head_and_arity_.find(head_and_arity(term));
  return found == by_head_and_arity_.end() ? std::nullopt : std::optional(found->second);
}

std::uint32_t Tags::add(const Term& term) {
  if (const auto known = base_ != nullptr ? base_->find(term) : std::nullopt) return *known;
  if (const auto known = find(term)) return *known;
  const auto tag = static_cast<std::uint32_t>(widths_.size());
  if (const Term label = label_of(term)) {
    by_label_.emplace(label, tag);
  } else {
    by_head_and_arity_.emplace(head_and_arity(term), tag);
  }
  // A binder holds its name in one more value.
  widths_.push_back(static_cast<std::uint32_t>(term.arity() + (is_binder(term) ? 1 : 0)));
  examples_.push_back(term);
  return tag;
}

void Tags::add_numerals(const Term& successor, const Term& zero) {
  const std::uint32_t tag = add(successor);
  if (numerals_begin_ == 0) numerals_begin_ = tag;
  numerals_end_ = add(zero) + 1;
}

bool Tags::can_hold(const Term& term) const {
  if (!term.has_attributes()) return true;
  return !is_binder(term) && (base_ == nullptr || !base_->find(term.with_attributes({})));
}

const Term& Tags::example(std::uint32_t tag) const {
  return tag < first_ ? base_->example(tag) : examples_[tag - first_];
}

}  // namespace hoist::pack::engine
