#include "hoist/term/binders.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "pair_hash.hpp"

namespace hoist::term {
namespace {

/// A node, and the number of binders above it.
using Occurrence = std::pair<const void*, std::uint32_t>;

/// Folds a term bottom-up without recursion. `shortcut(term, depth, result)` may give a subterm's result
/// outright; otherwise `combine(term, results of its children)` does. Shared nodes are folded once per depth.
template <class Result, class Shortcut, class Combine>
Result fold_occurrences(const Term& root, const Shortcut& shortcut, const Combine& combine) {
  if (Result result{}; shortcut(root, 0, result)) return result;
  struct Frame {
    const Term* term;
    std::uint32_t depth;
    std::uint32_t next_child;
    bool remember;
  };
  std::vector<Frame> frames{{&root, 0, 0, false}};
  std::vector<Result> results;
  std::unordered_map<Occurrence, Result, detail::PairHash> known;
  while (!frames.empty()) {
    Frame& frame = frames.back();
    const Term& term = *frame.term;
    if (frame.next_child == term.arity()) {
      const std::size_t first = results.size() - term.arity();
      Result result = combine(term, std::span(results).subspan(first));
      results.resize(first);
      if (frame.remember) known.emplace(Occurrence{term.identity(), frame.depth}, result);
      results.push_back(std::move(result));
      frames.pop_back();
      continue;
    }
    const std::uint32_t depth = frame.depth + (term.binds(frame.next_child) ? 1 : 0);
    const Term& child = term[frame.next_child++];
    const bool remember = child.arity() != 0 && child.is_shared();
    if (auto found = remember ? known.find({child.identity(), depth}) : known.end(); found != known.end()) {
      results.push_back(found->second);
    } else if (Result result{}; shortcut(child, depth, result)) {
      results.push_back(std::move(result));
    } else {
      frames.push_back({&child, depth, 0, remember});
    }
  }
  return std::move(results.back());
}

Term rebuild_if_changed(const Term& term, std::span<Term> children) {
  const bool same = std::ranges::equal(term.children(), children, {}, &Term::identity, &Term::identity);
  return same ? term : term.rebuild(children);
}

/// Replaces each variable that is loose by at least `cutoff` with `replacement(index, depth)`.
template <class Replacement>
Term replace_variables(const Term& root, std::uint32_t cutoff, const Replacement& replacement) {
  const auto shortcut = [&](const Term& term, std::uint32_t depth, Term& result) {
    if (term.loose() <= depth + cutoff) {
      result = term;
    } else if (term.is(Kind::variable)) {
      result = replacement(term.index() - depth, depth);
    }
    return static_cast<bool>(result);
  };
  return fold_occurrences<Term>(root, shortcut, rebuild_if_changed);
}

/// Shifts each value once per depth, so that its copies stay shared.
class ShiftedCopies {
 public:
  Term at(const Term& value, std::uint32_t depth) {
    if (depth == 0 || value.loose() == 0) return value;
    auto [entry, is_new] = copies_.try_emplace({value.identity(), depth});
    if (is_new) entry->second = shift(value, depth);
    return entry->second;
  }

 private:
  std::unordered_map<Occurrence, Term, detail::PairHash> copies_;
};

}  // namespace

Term shift(const Term& term, std::int64_t distance, std::uint32_t cutoff) {
  if (distance == 0) return term;
  return replace_variables(term, cutoff, [&](std::uint32_t index, std::uint32_t depth) {
    return Term::variable(static_cast<std::uint32_t>(index + depth + distance));
  });
}

Term instantiate(const Term& body, const Term& value) { return instantiate(body, {&value, 1}); }

Term instantiate(const Term& body, std::span<const Term> values) {
  const auto count = static_cast<std::uint32_t>(values.size());
  ShiftedCopies copies;
  return replace_variables(body, 0, [&](std::uint32_t index, std::uint32_t depth) {
    return index < count ? copies.at(values[count - 1 - index], depth)
                         : Term::variable(index + depth - count);
  });
}

Term map_loose(const Term& term, const std::function<Term(std::uint32_t)>& replacement) {
  std::unordered_map<std::uint32_t, Term> values;
  ShiftedCopies copies;
  return replace_variables(term, 0, [&](std::uint32_t index, std::uint32_t depth) {
    auto [entry, is_new] = values.try_emplace(index);
    if (is_new) entry->second = replacement(index);
    return copies.at(entry->second, depth);
  });
}

Term replace(const Term& term, const std::function<Term(const Term&, std::uint32_t)>& replacement) {
  const auto shortcut = [&](const Term& subterm, std::uint32_t depth, Term& result) {
    result = replacement(subterm, depth);
    if (!result && subterm.arity() == 0) result = subterm;
    return static_cast<bool>(result);
  };
  return fold_occurrences<Term>(term, shortcut, rebuild_if_changed);
}

Term abstract(const Term& term, const Term& target) {
  return replace(term, [&](const Term& subterm, std::uint32_t depth) {
    if (subterm == target) return Term::variable(depth);
    if (subterm.is(Kind::variable) && subterm.index() >= depth) return Term::variable(subterm.index() + 1);
    return Term();
  });
}

Term close_lambda(const Term& local, const Term& body, Term type) {
  return Term::lambda(local.symbol(), abstract(body, local), std::move(type));
}

Term close_let(const Term& local, Term value, const Term& body) {
  return Term::let(local.symbol(), std::move(value), abstract(body, local));
}

Term make_lambda(std::string_view name, const std::function<Term(const Term&)>& make_body) {
  const Term local = Term::fresh_local(Symbol(name));
  return close_lambda(local, make_body(local));
}

std::uint32_t count_uses(const Term& term, std::uint32_t index) {
  const auto shortcut = [&](const Term& subterm, std::uint32_t depth, std::uint64_t& uses) {
    if (subterm.loose() <= depth + index) return true;
    if (!subterm.is(Kind::variable)) return false;
    uses = subterm.index() == depth + index ? 1 : 0;
    return true;
  };
  const auto sum = [](const Term&, std::span<std::uint64_t> children) {
    std::uint64_t uses = 0;
    for (const std::uint64_t child : children) uses += child;
    return std::min<std::uint64_t>(uses, std::numeric_limits<std::uint32_t>::max());
  };
  return static_cast<std::uint32_t>(fold_occurrences<std::uint64_t>(term, shortcut, sum));
}

bool uses_variable(const Term& term, std::uint32_t index) {
  if (term.loose() <= index + 1) return term.loose() == index + 1;
  return count_uses(term, index) != 0;
}

void for_each_subterm(const Term& term, const std::function<bool(const Term&, std::uint32_t)>& visit) {
  std::vector<std::pair<const Term*, std::uint32_t>> pending{{&term, 0}};
  std::unordered_set<Occurrence, detail::PairHash> seen;
  while (!pending.empty()) {
    const auto [subterm, depth] = pending.back();
    pending.pop_back();
    if (subterm->is_shared() && !seen.emplace(subterm->identity(), depth).second) continue;
    if (!visit(*subterm, depth)) continue;
    for (std::size_t i = subterm->arity(); i-- > 0;) {
      pending.emplace_back(&(*subterm)[i], depth + (subterm->binds(i) ? 1 : 0));
    }
  }
}

}  // namespace hoist::term
