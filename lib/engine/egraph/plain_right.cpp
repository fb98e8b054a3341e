#include "plain_right.hpp"

#include <array>

namespace hoist::egraph {

std::optional<PlainRight> PlainRight::of(const pack::matching::CompiledRule& rule, std::uint32_t row_size,
                                         Operators& operators) {
  using Action = pack::matching::Builder::Action;
  if (rule.right.may_fail || rule.right.has_runs) return std::nullopt;
  PlainRight plain;
  plain.first_column_ = row_size;
  std::vector<std::uint32_t> saved(rule.right.saved_count);
  std::vector<std::uint32_t> stack;
  for (const pack::matching::Builder::Step& step : rule.right.steps) {
    const bool makes_node = step.action == Action::symbol || step.action == Action::integer ||
                            (step.action == Action::constant && step.source.arity() == 0) ||
                            (step.action == Action::node && step.source.is(term::Kind::list));
    if (makes_node) {
      const auto first = stack.end() - step.count;
      Node node{operators.of(step.source, step.count), {first, stack.end()}};
      stack.erase(first, stack.end());
      stack.push_back(plain.row_size());
      plain.nodes_.push_back(std::move(node));
    } else if (step.action == Action::variable || step.action == Action::saved) {
      stack.push_back(step.action == Action::variable ? step.slot : saved[step.slot]);
    } else {
      return std::nullopt;
    }
    if (step.save != pack::matching::no_slot) saved[step.save] = stack.back();
  }
  plain.result_ = stack.back();
  return plain;
}

void PlainRight::build(Graph& graph, std::span<Id> rows) const {
  constexpr Id fits_in_cache = 1U << 15U;
  struct Key {
    std::uint32_t hash;
    Id first;
    Id second;
  };
  std::array<Key, most_rows> keys;  // NOLINT(*-member-init): an entry is set before it is read
  const std::size_t width = row_size();
  const std::size_t count = rows.size() / width;
  std::uint32_t column = first_column_;
  for (const Node& node : nodes_) {
    const Op op = node.op;
    if (is_wide(op) || node.columns.empty()) {
      std::vector<Id> children(node.columns.size());
      for (std::size_t index = 0; index < count; ++index) {
        for (std::size_t child = 0; child < children.size(); ++child)
          children[child] = rows[index * width + node.columns[child]];
        rows[index * width + column] =
            index != 0 && children.empty() ? rows[column] : graph.add(op, children);
      }
    } else {
      const Id* first = &rows[node.columns.front()];
      const Id* second = node.columns.size() == 2 ? &rows[node.columns.back()] : nullptr;
      for (std::size_t index = 0; index < count; ++index) {
        Key& key = keys[index];
        key.first = graph.find(first[index * width]);
        key.second = second != nullptr ? graph.find(second[index * width]) : 0;
        key.hash = Graph::hash_of(op, key.first, key.second);
        graph.prefetch_slot(key.hash);
      }
      for (std::size_t index = 0; index < count && graph.size() > fits_in_cache; ++index)
        graph.prefetch_node(keys[index].hash);
      for (std::size_t index = 0; index < count; ++index)
        rows[index * width + column] = graph.add(keys[index].hash, op, keys[index].first, keys[index].second);
    }
    ++column;
  }
}

}  // namespace hoist::egraph
