#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "rules.hpp"

namespace hoist::loops::detail {
namespace {

/// Goes through a function in the order of its text. The copies of an unrolled body declare the same names,
/// so each name is settled where its block ends.
class UnusedNames {
 public:
  Node marked_function(const Node& function) {
    const Node body = marked(function[0]);
    std::vector<Node> statements;
    for (const Node& parameter : std::span(function.children()).subspan(1)) settle(parameter, statements);
    statements.insert(statements.end(), body.children().begin(), body.children().end());
    return function.with_child(0, block(std::move(statements)));
  }

 private:
  Node marked(const Node& node) {
    if (node.is(Kind::assign)) {
      note_target(node[0]);
      note_reads(node[1]);
      return node;
    }
    if (node.kind() < Kind::block) {
      note_reads(node);
      return node;
    }
    std::vector<Node> children;
    children.reserve(node.children().size());
    for (const Node& child : node.children()) children.push_back(marked(child));
    if (!node.is(Kind::block)) return node.with_children(std::move(children));
    std::vector<Node> statements;
    for (const Node& child : children) {
      statements.push_back(child);
      if (child.is(Kind::declare)) settle(child, statements);
    }
    return block(std::move(statements));
  }

  void note_reads(const Node& expression) {
    any_node(expression, [&](const Node& part) {
      if (part.is(Kind::variable) || part.is(Kind::counter)) read_.insert(part.text());
      return false;
    });
  }

  /// Storing into a variable or an array does not read it. Storing through a pointer does.
  void note_target(const Node& target) {
    if (target.is(Kind::element) && target[0].is(Kind::variable) && target[0].type().pointers == 0) {
      note_reads(target[1]);
    } else if (!target.is(Kind::variable)) {
      note_reads(target);
    }
  }

  void settle(const Node& declaration, std::vector<Node>& statements) {
    if (read_.erase(declaration.text()) != 0) return;
    statements.push_back(evaluate(cast({"void"}, variable(declaration.text(), declaration.type()))));
  }

  std::unordered_set<std::string> read_;
};

}  // namespace

Rewritten mark_unused(const Node& node) {
  if (!node.is(Kind::function) || !node[0]) return std::nullopt;
  const Node marked = UnusedNames().marked_function(node);
  return marked == node ? std::nullopt : Rewritten(marked);
}

}  // namespace hoist::loops::detail
