#include "plain_right.hpp"

#include <array>

namespace hoist::egraph {

PlainRight::PlainRight(const CutRule& rule, std::uint32_t row_size, Operators& operators)
    : first_column_(row_size + static_cast<std::uint32_t>(rule.holes.size())) {
  const auto column_of = [&](CutRule::Part part) {
    using Kind = CutRule::Part::Kind;
    return part.number + (part.kind == Kind::variable ? 0
                          : part.kind == Kind::hole   ? row_size
                                                      : first_column_);
  };
  for (const CutRule::Node& source : rule.nodes) {
    nodes_.push_back({operators.of(source.label, source.children.size()), {}});
    for (const CutRule::Part child : source.children) nodes_.back().columns.push_back(column_of(child));
  }
  result_ = column_of(rule.result);
}

void PlainRight::build(Graph& graph, std::span<Id> rows) const {
  constexpr Id fits_in_cache = 1U << 15U;
  struct Key {
    Hash hash;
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
