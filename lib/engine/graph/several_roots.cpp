#include "several_roots.hpp"

#include <algorithm>
#include <unordered_set>

namespace hoist::graph {

RootFinder::RootFinder(const Term& left) {
  for (const Term& root : left.children()) {
    const Term& pattern = root.is(term::Form::alias) ? root[1] : root;
    heads_.push_back(pattern.is(term::Kind::call) ? pattern.symbol() : term::Symbol());
    depth_ = std::max(depth_, note_symbols(root));
  }
}

/// Gives the number of operations on the longest way down.
std::size_t RootFinder::note_symbols(const Term& pattern) {
  std::size_t depth = 0;
  for (const Term& part : pattern.children()) depth = std::max(depth, note_symbols(part));
  if (!pattern.is(term::Kind::call) || pattern.arity() == 0) return depth;
  symbols_.push_back(pattern.symbol());
  return depth + 1;
}

bool RootFinder::may_be_root(Ir& ir, Value value, std::size_t index) const {
  const Op op = ir.definition(value);
  return op && (heads_[index].empty() || heads_[index] == ir.name(op));
}

std::vector<Value> RootFinder::neighbours(Editor& editor, Value first) const {
  Ir& ir = editor.ir();
  std::vector<Value> found{first};
  std::unordered_set<Value> known{first};
  // A constant's users are many, and have nothing to do with each other.
  const auto add = [&](Value value) {
    if (!ir.literal(value) && known.insert(value).second) found.push_back(value);
  };
  const auto is_mentioned = [&](Op op) {
    return op && std::ranges::find(symbols_, ir.name(op)) != symbols_.end();
  };
  const auto spread = [&](const auto& from) {
    for (std::size_t level = 0, next = 0; level < depth_; ++level) {
      for (const std::size_t end = found.size(); next < end; ++next) from(found[next]);
    }
  };
  spread([&](Value value) {
    const Op op = ir.definition(value);
    for (std::size_t i = 0; is_mentioned(op) && i < ir.operand_count(op); ++i) add(ir.operand(op, i));
  });
  spread([&](Value value) {
    for (const Use use : editor.uses(value)) {
      for (std::size_t i = 0; is_mentioned(use.user) && i < ir.result_count(use.user); ++i)
        add(ir.result(use.user, i));
    }
  });
  std::erase_if(found, [&](Value value) { return editor.count_uses(value, 1) == 0; });
  return found;
}

bool RootFinder::any(Editor& editor, Value first,
                     const std::function<bool(std::span<const Value>)>& attempt) const {
  if (!may_be_root(editor.ir(), first, 0)) return false;
  const std::vector<Value> candidates = neighbours(editor, first);
  std::vector<Value> roots{first};
  const std::function<bool()> extend = [&] {
    if (roots.size() == heads_.size()) return attempt(roots);
    return std::ranges::any_of(candidates, [&](Value candidate) {
      if (!may_be_root(editor.ir(), candidate, roots.size()) || std::ranges::count(roots, candidate) != 0)
        return false;
      roots.push_back(candidate);
      const bool is_done = extend();
      roots.pop_back();
      return is_done;
    });
  };
  return extend();
}

}  // namespace hoist::graph
