#include <algorithm>
#include <utility>

#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

constexpr std::int64_t max_registers = 32;

/// A local array, and a variable for each of its vectors.
class Registers {
 public:
  explicit Registers(Node declaration) : declaration_(std::move(declaration)) {}

  /// Whether `scope` reaches the array by whole vectors of one type at constant places, and otherwise only
  /// in loops that use no such vector.
  bool fit(const Node& scope) {
    const bool has_misfit = any_node(scope, [&](const Node& node) {
      if (!is_whole(node)) return false;
      if (!sample_) sample_ = node;
      return node.type() != sample_.type() || constant_of(node[1]).value_or(1) % lanes() != 0;
    });
    const std::int64_t elements = constant_of(declaration_[1]).value_or(0);
    return !has_misfit && !has_stray_element(scope) && sample_ && elements % lanes() == 0 &&
           elements / lanes() <= max_registers;
  }

  Node declarations(const FreshName& fresh_name) {
    std::vector<Node> statements;
    for (std::int64_t first = 0; first < declaration_[1].label().integer; first += lanes()) {
      variables_.push_back(variable(fresh_name(declaration_.text()), sample_.type()));
      statements.push_back(declare(variables_.back().text(), sample_.type(), list({integer(0)})));
    }
    return block(std::move(statements));
  }

  /// A loop that needs single elements, or computes where its vectors are, gets the array for as long as it
  /// runs.
  [[nodiscard]] Node rewritten(const Node& statement) const {
    if (!any_node(statement, [&](const Node& part) { return needs_memory(part); })) {
      return transform(statement, [&](const Node& node) {
        return is_whole(node) ? variables_[static_cast<std::size_t>(node[1].label().integer / lanes())]
                              : node;
      });
    }
    std::vector<Node> parts = statement.children();
    if (!is_memory_loop(statement)) {
      for (Node& part : parts) part = rewritten(part);
      return statement.with_children(std::move(parts));
    }
    const bool writes = any_node(statement, [&](const Node& node) {
      return (node.is(Kind::assign) && needs_memory(node[0])) ||
             (node.is(Kind::store_lanes) && needs_memory(node));
    });
    std::vector<Node> before = {declaration_};
    std::vector<Node> after = {statement};
    for (std::size_t index = 0; index < variables_.size(); ++index) {
      const Node place = sample_.with_child(1, integer(static_cast<std::int64_t>(index) * lanes()));
      before.push_back(assign(place, variables_[index]));
      if (writes) after.push_back(assign(variables_[index], place));
    }
    before.insert(before.end(), after.begin(), after.end());
    return block(std::move(before));
  }

 private:
  [[nodiscard]] std::int64_t lanes() const { return sample_.type().lanes; }
  [[nodiscard]] bool is_access(const Node& node) const {
    const bool reaches_array = node.is(Kind::element) || node.is(Kind::vector_at) ||
                               node.is(Kind::clamped_at) || node.is(Kind::store_lanes);
    return reaches_array && node[0].text() == declaration_.text();
  }
  [[nodiscard]] bool is_whole(const Node& node) const {
    return node.is(Kind::vector_at) && is_access(node) && node[1].is(Kind::integer);
  }
  [[nodiscard]] bool needs_memory(const Node& node) const { return is_access(node) && !is_whole(node); }

  [[nodiscard]] bool is_memory_loop(const Node& node) const {
    return node.is(Kind::for_loop) && !any_node(node, [&](const Node& part) { return is_whole(part); });
  }
  [[nodiscard]] bool has_stray_element(const Node& node) const {
    if (is_memory_loop(node)) return false;
    return needs_memory(node) ||
           std::ranges::any_of(node.children(), [&](const Node& child) { return has_stray_element(child); });
  }

  Node declaration_;
  Node sample_;
  std::vector<Node> variables_;
};

}  // namespace

Rewritten keep_in_registers(const Node& node, const FreshName& fresh_name) {
  if (!node.is(Kind::block)) return std::nullopt;
  const std::vector<Node>& statements = node.children();
  for (auto declaration = statements.begin(); declaration != statements.end(); ++declaration) {
    if (declaration->label().storage != Storage::aligned) continue;
    Registers registers(*declaration);
    if (!registers.fit(node)) continue;
    std::vector<Node> result(statements.begin(), declaration);
    const Node variables = registers.declarations(fresh_name);
    result.insert(result.end(), variables.children().begin(), variables.children().end());
    for (auto next = declaration + 1; next != statements.end(); ++next)
      result.push_back(registers.rewritten(*next));
    return block(std::move(result));
  }
  return std::nullopt;
}

}  // namespace hoist::loops::detail
