#pragma once

// A small tree for the tests, with every optional member of Traversal but a hash.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/core.hpp"

namespace core_test {

struct Node;
using Tree = std::shared_ptr<const Node>;

struct Node {
  char head;
  std::vector<Tree> children;

  Node(char symbol, std::vector<Tree> below) : head(symbol), children(std::move(below)) { ++made; }
  /// Frees a deep tree without recursion.
  ~Node() {
    while (!children.empty()) {
      const Tree last = std::move(children.back());
      children.pop_back();
      if (last.use_count() != 1) continue;
      for (Tree& child : const_cast<Node&>(*last).children) children.push_back(std::move(child));
      const_cast<Node&>(*last).children.clear();
    }
  }

  static inline thread_local std::size_t made = 0;
};

inline Tree node(char head, std::vector<Tree> children = {}) {
  return std::make_shared<Node>(head, std::move(children));
}

inline Tree parse_prefix(std::string_view& text) {
  const char head = text.front();
  text.remove_prefix(1);
  std::vector<Tree> children;
  if (text.starts_with('(')) {
    while (!text.starts_with(')')) {
      text.remove_prefix(1);
      children.push_back(parse_prefix(text));
    }
    text.remove_prefix(1);
  }
  return node(head, std::move(children));
}

/// From text such as "f(a,g(b))".
inline Tree tree(std::string_view text) { return parse_prefix(text); }

inline std::string show(const Tree& root) {
  std::string text(1, root->head);
  char separator = '(';
  for (const Tree& child : root->children) (text += std::exchange(separator, ',')) += show(child);
  return root->children.empty() ? text : text + ")";
}

inline std::string show(const hoist::RewriteResult<Tree>& result) {
  if (result) return show(*result);
  return result.failed() ? "failed" : "stopped: " + std::string(to_string(result.stop().reason));
}

}  // namespace core_test

template <>
struct hoist::Traversal<core_test::Tree> {
  using Tree = core_test::Tree;
  /// The names bound by the enclosing `L(name, body)` nodes.
  using Scope = std::string;

  static std::size_t arity(const Tree& tree) { return tree->children.size(); }
  static const Tree& child(const Tree& tree, std::size_t i) { return tree->children[i]; }
  static Tree rebuild(const Tree& tree, std::span<Tree> children) {
    // `@(f, x)` with a leaf `f` becomes `f(x)`.
    if (tree->head == '@' && children[0]->children.empty())
      return core_test::node(children[0]->head, {children[1]});
    return core_test::node(tree->head, {children.begin(), children.end()});
  }
  static bool may_reshape(const Tree& tree, std::size_t /*i*/) { return tree->head == '@'; }
  static const void* identity(const Tree& tree) { return tree.get(); }
  static bool is_shared(const Tree& tree) { return tree.use_count() > 1; }
  static char head(const Tree& tree) { return tree->head; }
  static std::string print(const Tree& tree) { return core_test::show(tree); }
  static bool equal(const Tree& a, const Tree& b) {
    if (a == b) return true;
    if (a->head != b->head || arity(a) != arity(b)) return false;
    for (std::size_t i = 0; i < arity(a); ++i) {
      if (!equal(a->children[i], b->children[i])) return false;
    }
    return true;
  }
  static bool enter(const Tree& parent, std::size_t i, Scope& scope) {
    if (parent->head != 'L' || i != 1) return false;
    scope.push_back(parent->children[0]->head);
    return true;
  }
  static void leave(const Tree& parent, std::size_t i, Scope& scope) {
    if (parent->head == 'L' && i == 1) scope.pop_back();
  }
};

namespace core_test {

using Strategy = hoist::Strategy<Tree>;
using Result = hoist::RewriteResult<Tree>;

/// A first-order rule in which X, Y and Z are variables.
class Pattern {
 public:
  Pattern(std::string_view left, std::string_view right) : left_(tree(left)), right_(tree(right)) {}

  std::optional<Tree> operator()(const Tree& subject) const {
    ++tried;
    if (lowest_stack != nullptr) *lowest_stack = std::min(*lowest_stack, hoist::detail::stack_position());
    Bindings bindings;
    if (!match(left_, subject, bindings)) return std::nullopt;
    return build(right_, bindings);
  }

  static hoist::Depth depth(const Tree& pattern) {
    if (is_variable(pattern)) return 0;
    hoist::Depth deepest = 0;
    for (const Tree& child : pattern->children) deepest = std::max(deepest, depth(child));
    return deepest + 1;
  }

  static inline thread_local std::size_t tried = 0;
  static inline thread_local std::uintptr_t* lowest_stack = nullptr;

 private:
  using Bindings = std::array<Tree, 3>;

  static bool is_variable(const Tree& pattern) { return pattern->head >= 'X' && pattern->head <= 'Z'; }
  static bool match(const Tree& pattern, const Tree& subject, Bindings& bindings) {
    if (is_variable(pattern)) {
      Tree& bound = bindings[static_cast<std::size_t>(pattern->head - 'X')];
      if (!bound) bound = subject;
      return hoist::Traversal<Tree>::equal(bound, subject);
    }
    if (pattern->head != subject->head || pattern->children.size() != subject->children.size()) return false;
    for (std::size_t i = 0; i < pattern->children.size(); ++i) {
      if (!match(pattern->children[i], subject->children[i], bindings)) return false;
    }
    return true;
  }
  static Tree build(const Tree& pattern, const Bindings& bindings) {
    if (is_variable(pattern)) return bindings[static_cast<std::size_t>(pattern->head - 'X')];
    std::vector<Tree> children;
    children.reserve(pattern->children.size());
    for (const Tree& child : pattern->children) children.push_back(build(child, bindings));
    return node(pattern->head, std::move(children));
  }

  Tree left_;
  Tree right_;
};

/// A rule that declares nothing.
inline Strategy plain_rule(std::string_view name, std::string_view left, std::string_view right) {
  return hoist::rule<Tree>(name, Pattern(left, right));
}

/// A linear rule that declares all it can.
inline Strategy pure_rule(std::string_view name, std::string_view left, std::string_view right) {
  return hoist::rule<Tree>(name, Pattern(left, right)).pure().depth(Pattern::depth(tree(left))).on(left[0]);
}

/// Follows a run: keeps its own copy of the program, and a line for each event.
class Mirror : public hoist::Observer<Tree> {
 public:
  std::vector<Tree> history;
  std::string log;
  bool consistent = true;

  void on_start(const Tree& input, std::string_view /*strategy*/) override { history = {input}; }
  void on_step(const hoist::Step<Tree>& step) override { follow(step, step.rule.text()); }
  void on_reuse(const hoist::Step<Tree>& step) override { follow(step, "reuse"); }
  void on_aside(hoist::Name rule, const Tree& /*before*/, const Tree& /*after*/) override {
    log.append("aside:").append(rule.text()).append(" ");
  }
  void on_undo(std::uint64_t count) override {
    history.resize(history.size() - count);
    log += "undo" + std::to_string(count) + " ";
  }
  void on_enter(hoist::Name name, hoist::Path /*path*/) override { log.append(name.text()).append("{ "); }
  void on_leave(hoist::Name /*name*/, hoist::Status /*status*/) override { log += "} "; }
  void on_abandon() override { log += "abandoned"; }

 private:
  void follow(const hoist::Step<Tree>& step, std::string_view label) {
    path_.resize(step.path.kept_since(std::exchange(stamp_, step.path.stamp())));
    while (path_.size() < step.path.size()) path_.push_back(step.path[path_.size()]);
    log.append(label).append("@");
    for (const std::size_t index : path_) log += std::to_string(index);
    log += " ";
    history.push_back(replace(history.back(), 0, step));
  }
  Tree replace(const Tree& here, std::size_t level, const hoist::Step<Tree>& step) {
    if (level == path_.size() || path_[level] >= here->children.size()) {
      consistent = consistent && level == path_.size() && hoist::Traversal<Tree>::equal(here, step.before);
      return step.after;
    }
    std::vector<Tree> children = here->children;
    children[path_[level]] = replace(children[path_[level]], level + 1, step);
    return node(here->head, std::move(children));
  }

  std::vector<std::size_t> path_;
  std::uint64_t stamp_ = 0;
};

}  // namespace core_test
