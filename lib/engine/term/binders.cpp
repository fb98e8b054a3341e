#include "hoist/term/binders.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <vector>

#include "pair_hash.hpp"
#include "parts.hpp"

namespace hoist::term {
namespace {

using detail::Occurrence;
using detail::Parts;
using detail::Reach;

/// Folds a term bottom-up without recursion. `shortcut(term, depth, result)` may give a subterm's result
/// outright; otherwise `combine(parts, depth, their results)` does. Shared nodes are folded once per depth.
template <class Result, Reach reach, class Shortcut, class Combine>
Result fold_occurrences(const Term& root, const Shortcut& shortcut, const Combine& combine) {
  if (Result result{}; shortcut(root, 0, result)) return result;
  struct Frame {
    Parts<reach> parts;
    std::uint32_t depth;
    std::uint32_t next_part;
    bool remember;
  };
  std::vector<Frame> frames{{Parts<reach>(root), 0, 0, false}};
  std::vector<Result> results;
  std::unordered_map<Occurrence, Result, detail::PairHash> known;
  while (!frames.empty()) {
    Frame& frame = frames.back();
    const Parts<reach>& parts = frame.parts;
    if (frame.next_part == parts.size()) {
      const std::size_t first = results.size() - parts.size();
      Result result = combine(parts, frame.depth, std::span(results).subspan(first));
      results.resize(first);
      if (frame.remember) known.emplace(Occurrence{parts.node().identity(), frame.depth}, result);
      results.push_back(std::move(result));
      frames.pop_back();
      continue;
    }
    const std::uint32_t depth = frame.depth + (parts.binds(frame.next_part) ? 1 : 0);
    const Term& part = parts[frame.next_part++];
    const bool remember = (part.arity() != 0 || part.has_attributes()) && part.is_shared();
    if (auto found = remember ? known.find({part.identity(), depth}) : known.end(); found != known.end()) {
      results.push_back(found->second);
    } else if (Result result{}; shortcut(part, depth, result)) {
      results.push_back(std::move(result));
    } else {
      frames.push_back({Parts<reach>(part), depth, 0, remember});
    }
  }
  return std::move(results.back());
}

/// `onto`, with the attributes of `from` added, whose values are `values`.
Term lay_attributes(const Term& onto, const Term& from, std::span<const Term> values) {
  std::vector<Term> all;
  for (std::size_t i = 0; i < values.size(); ++i)
    all.push_back(Term::call(from.attributes()[i].symbol(), {values[i]}));
  for (const Term& entry : onto.attributes()) {
    if (!from.attribute(entry.symbol())) all.push_back(entry);
  }
  return onto.with_attributes(all);
}

template <Reach reach>
Term rebuild_if_changed(const Parts<reach>& parts, std::uint32_t /*depth*/, std::span<Term> results) {
  const Term& node = parts.node();
  std::size_t same = 0;
  while (same < results.size() && results[same].identity() == parts[same].identity()) ++same;
  if (same == results.size()) return node;
  const std::span<Term> children = results.subspan(parts.first_child());
  if (same >= parts.first_child()) return node.rebuild(children);
  const bool is_typed = parts.first_attribute() != 0;
  return lay_attributes(
      is_typed ? Term::lambda(node.symbol(), children[0], results[0]) : node.rebuild(children), node,
      results.first(parts.first_child()).subspan(parts.first_attribute()));
}

/// Each variable or local becomes `variable(itself, depth)`, under its attributes. `shortcut` is asked first.
template <class Shortcut, class Variable>
Term map_variables(const Term& root, const Shortcut& shortcut, const Variable& variable) {
  const auto is_bound = [](const Term& term) { return term.is(Kind::variable) || term.is(Kind::local); };
  const auto early = [&](const Term& term, std::uint32_t depth, Term& result) {
    result = shortcut(term, depth);
    if (!result && term.arity() == 0 && !term.has_attributes()) {
      result = is_bound(term) ? variable(term, depth) : term;
    }
    return static_cast<bool>(result);
  };
  const auto combine = [&](const Parts<Reach::attributes>& parts, std::uint32_t depth,
                           std::span<Term> results) {
    const Term& node = parts.node();
    if (!is_bound(node)) return rebuild_if_changed(parts, depth, results);
    return lay_attributes(variable(node.with_attributes({}), depth), node, results);
  };
  return fold_occurrences<Term, Reach::attributes>(root, early, combine);
}

/// Replaces each variable that is loose by at least `cutoff` with `replacement(index, depth)`.
template <class Replacement>
Term replace_variables(const Term& root, std::uint32_t cutoff, const Replacement& replacement) {
  return map_variables(
      root,
      [&](const Term& term, std::uint32_t depth) { return term.loose() <= depth + cutoff ? term : Term(); },
      [&](const Term& leaf, std::uint32_t depth) {
        return leaf.loose() <= depth + cutoff ? leaf : replacement(leaf.index() - depth, depth);
      });
}

template <Reach reach>
Term replace_within(const Term& term, const std::function<Term(const Term&, std::uint32_t)>& replacement) {
  const auto shortcut = [&](const Term& part, std::uint32_t depth, Term& result) {
    result = replacement(part, depth);
    if (!result && Parts<reach>(part).size() == 0) result = part;
    return static_cast<bool>(result);
  };
  return fold_occurrences<Term, reach>(term, shortcut, rebuild_if_changed<reach>);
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
  return replace_within<Reach::children>(term, replacement);
}

Term replace_parts(const Term& term, const std::function<Term(const Term&, std::uint32_t)>& replacement) {
  return replace_within<Reach::types>(term, replacement);
}

Term abstract(const Term& term, const Term& target) {
  const auto shortcut = [&](const Term& part, std::uint32_t depth) {
    return part == target ? Term::variable(depth) : Term();
  };
  return map_variables(term, shortcut, [&](const Term& leaf, std::uint32_t depth) {
    if (leaf.is(Kind::local)) return leaf == target ? Term::variable(depth) : leaf;
    return leaf.index() >= depth ? Term::variable(leaf.index() + 1) : leaf;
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
  const auto shortcut = [&](const Term& part, std::uint32_t depth, std::uint64_t& /*uses*/) {
    return part.loose() <= depth + index;
  };
  const auto sum = [&](const Parts<Reach::attributes>& parts, std::uint32_t depth,
                       std::span<std::uint64_t> counts) {
    std::uint64_t uses = parts.node().is(Kind::variable) && parts.node().index() == depth + index ? 1 : 0;
    for (const std::uint64_t count : counts) uses += count;
    return std::min<std::uint64_t>(uses, std::numeric_limits<std::uint32_t>::max());
  };
  return static_cast<std::uint32_t>(fold_occurrences<std::uint64_t, Reach::attributes>(term, shortcut, sum));
}

bool uses_variable(const Term& term, std::uint32_t index) {
  if (term.loose() <= index + 1) return term.loose() == index + 1;
  return count_uses(term, index) != 0;
}

void for_each_subterm(const Term& term, const std::function<bool(const Term&, std::uint32_t)>& visit) {
  detail::visit_within<Reach::children>(term, visit);
}

void for_each_part(const Term& term, const std::function<bool(const Term&, std::uint32_t)>& visit) {
  detail::visit_within<Reach::types>(term, visit);
}

}  // namespace hoist::term
