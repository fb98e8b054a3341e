#include "hoist/loops/workspace.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "helpers.hpp"
#include "index_arithmetic.hpp"
#include "rules.hpp"

namespace hoist::loops {
namespace {

/// A workspace is aligned by skipping fewer bytes than this.
constexpr std::int64_t workspace_slack = 64;

/// Moves the arenas that `placeBuffers` made into a workspace: that of the function, and then one for each
/// thread.
class Borrowing {
 public:
  explicit Borrowing(std::span<const Node> parameters) : parameters_(parameters) {}

  const Node workspace = variable("hoist_workspace", {"void", 1});
  const Node size = variable("hoist_bytes", index_type());

  Node function_body(const Node& body) {
    if (const Node bytes = arena_bytes(body)) shared_ = bytes;
    return borrowed(with_regions(body), integer(0));
  }

  [[nodiscard]] Node bytes_needed() const {
    Node bytes = shared_;
    if (for_each_thread_) bytes = plus_for_threads(detail::threads_function, for_each_thread_);
    if (detail::constant_of(bytes) == 0) return bytes;
    return operation(Operator::add, {bytes, integer(workspace_slack)});
  }

 private:
  /// Of the arena that a block starts with. Absent if it has none, or if the parameters do not tell its size.
  [[nodiscard]] Node arena_bytes(const Node& block) const {
    const auto arena = std::ranges::find_if(block.children(), is_arena);
    if (arena == block.children().end()) return {};
    const Node& bytes = (*arena)[0][0];
    const bool is_unknown = any_node(bytes, [&](const Node& part) {
      return (part.is(Kind::variable) || part.is(Kind::counter)) &&
             std::ranges::count(parameters_, part.text(), &Node::text) == 0;
    });
    return is_unknown ? Node() : bytes;
  }

  static bool is_arena(const Node& node) {
    return node.is(Kind::declare) && node[0].is(Kind::call) && node[0].text() == detail::allocate_function;
  }

  [[nodiscard]] Node plus_for_threads(std::string_view count, const Node& bytes) const {
    const Node parts = operation(Operator::mul, {call(std::string(count), {}, index_type()), bytes});
    return detail::constant_of(shared_) == 0 ? parts : operation(Operator::add, {shared_, parts});
  }

  /// Regions run one after another, so they all use the same bytes. One inside a parallel loop does not.
  Node with_regions(const Node& node) {
    if (node.kind() < Kind::block || node.label().schedule == Schedule::parallel) return node;
    if (!node.is(Kind::region)) {
      std::vector<Node> children = node.children();
      for (Node& child : children) child = with_regions(child);
      return node.with_children(std::move(children));
    }
    const Node bytes = arena_bytes(node[0]);
    if (!bytes) return node;
    if (!for_each_thread_ || for_each_thread_ != bytes)
      for_each_thread_ = for_each_thread_ ? operation(Operator::max, {for_each_thread_, bytes}) : bytes;
    return node.with_child(0, borrowed(node[0], plus_for_threads(detail::thread_function, bytes)));
  }

  /// An arena is given back by the last statement of its block.
  [[nodiscard]] Node borrowed(const Node& block, const Node& offset) const {
    const Node bytes = arena_bytes(block);
    if (!bytes) return block;
    std::vector<Node> statements = block.children();
    Node& arena = *std::ranges::find_if(statements, is_arena);
    arena = arena.with_child(0, call(std::string(detail::borrow_function), {workspace, size, offset, bytes}));
    statements.back() = evaluate(call(std::string(detail::give_back_function),
                                      {workspace, size, variable(arena.text(), arena.type())}));
    return block.with_children(std::move(statements));
  }

  std::span<const Node> parameters_;
  Node shared_ = integer(0);
  Node for_each_thread_;
};

Node with_unused_marked(const Node& definition) {
  return detail::mark_unused(definition).value_or(definition);
}

}  // namespace

Node with_workspace(const Node& optimized) {
  std::vector<Node> items = optimized.children();
  const Node definition = items.back();
  const std::span<const Node> parameters = std::span(definition.children()).subspan(1);
  Borrowing borrowing(parameters);
  const Node body = borrowing.function_body(definition[0]);

  std::vector<Node> all = {declare(borrowing.workspace.text(), borrowing.workspace.type()),
                           declare(borrowing.size.text(), index_type())};
  std::vector<Node> sizes;
  std::vector<Node> arguments = {integer(0), integer(0)};
  for (const Node& parameter : parameters) {
    all.push_back(parameter);
    if (detail::is_index(parameter)) sizes.push_back(parameter);
    arguments.push_back(variable(parameter.text(), parameter.type()));
  }
  const std::string inner = definition.text() + std::string(workspace_function_suffix);
  items.back() = with_unused_marked(function(inner, definition.type(), all, body));
  items.push_back(with_unused_marked(function(definition.text() + std::string(workspace_size_suffix),
                                              index_type(), sizes, return_value(borrowing.bytes_needed()))));
  items.push_back(definition.with_child(0, block({evaluate(call(inner, arguments))})));
  return optimized.with_children(std::move(items));
}

}  // namespace hoist::loops
