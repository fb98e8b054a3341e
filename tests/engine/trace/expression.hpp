// A user's own AST, for the tests: numbers, names, sums, products and calls.
#pragma once

#include <memory>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <hoist/core.hpp>
#include <hoist/trace.hpp>

#include "harness/harness.hpp"

namespace trace_test {

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Node {
  std::string name;
  std::vector<Expr> children;
};

inline Expr make(std::string name, std::vector<Expr> children = {}) {
  return std::make_shared<const Node>(Node{std::move(name), std::move(children)});
}
inline Expr add(Expr left, Expr right) { return make("+", {std::move(left), std::move(right)}); }
inline Expr mul(Expr left, Expr right) { return make("*", {std::move(left), std::move(right)}); }
inline Expr number(int value) { return make(std::to_string(value)); }

inline std::string text_of(const Expr& e) {  // NOLINT(misc-no-recursion)
  if (e->name == "+" || e->name == "*") {
    std::string left = text_of(e->children[0]);
    std::string right = text_of(e->children[1]);
    const std::string& right_head = e->children[1]->name;
    if (e->name == "*" && e->children[0]->name == "+") left = '(' + left + ')';
    if (right_head == "+" || (right_head == "*" && e->name == "*")) right = '(' + right + ')';
    return left + ' ' + e->name + ' ' + right;
  }
  std::string text = e->name;
  const char* separator = "(";
  for (const Expr& child : e->children) text += std::exchange(separator, ", ") + text_of(child);
  return e->children.empty() ? text : text + ')';
}

}  // namespace trace_test

template <>
struct hoist::Traversal<trace_test::Expr> {
  using Expr = trace_test::Expr;
  static std::size_t arity(const Expr& e) { return e->children.size(); }
  static const Expr& child(const Expr& e, std::size_t i) { return e->children[i]; }
  static Expr rebuild(const Expr& e, std::span<Expr> children) {
    return trace_test::make(e->name, {children.begin(), children.end()});
  }
  static const void* identity(const Expr& e) { return e.get(); }
};

template <>
struct hoist::trace::Codec<trace_test::Expr> {
  using Expr = trace_test::Expr;
  static constexpr std::string_view name = "expr";
  static Form describe(const Expr& e) {
    if (e->name == "+" || e->name == "*") return Form::infix(e->name, e->name, e->name == "+" ? 1 : 2);
    return {.label = e->name};
  }
  static Expr build(const Form& form, std::span<Expr> children) {
    return trace_test::make(form.label, {children.begin(), children.end()});
  }
};

namespace trace_test {

using Strategy = hoist::Strategy<Expr>;

/// `sign(x, unit) => x`.
inline Strategy drop_unit(const char* name, const std::string& sign, const std::string& unit) {
  const auto drop = [sign, unit](const Expr& e) -> std::optional<Expr> {
    if (e->name != sign || e->children[1]->name != unit) return std::nullopt;
    return e->children[0];
  };
  return hoist::rule<Expr>(name, drop).pure().depth(2);
}
inline Strategy add_zero() { return drop_unit("addZero", "+", "0"); }
inline Strategy mul_one() { return drop_unit("mulOne", "*", "1"); }

inline Strategy rename(const char* name, const std::string& from, const std::string& to) {
  const auto change = [from, to](const Expr& e) -> std::optional<Expr> {
    return e->name == from ? std::optional(make(to, e->children)) : std::nullopt;
  };
  return hoist::rule<Expr>(name, change).pure().depth(1);
}

inline std::optional<Strategy> find_rule(const std::string& name) {
  if (name == "addZero") return add_zero();
  if (name == "mulOne") return mul_one();
  if (name == "aToB") return rename("aToB", "a", "b");
  if (name == "fToG") return rename("fToG", "f", "g");
  return std::nullopt;
}

/// `f(a + 0, (b * 1) + 0)`.
inline Expr sample() {
  return make("f", {add(make("a"), number(0)), add(mul(make("b"), number(1)), number(0))});
}
inline Strategy simplify() { return hoist::named("simplify", hoist::norm(add_zero() | mul_one())); }

inline std::string recorded(const Strategy& strategy, const Expr& input,
                            const hoist::RunOptions& options = {},
                            const hoist::trace::RecordOptions& record = {}) {
  const hoist::test::TemporaryDirectory folder;
  static_cast<void>(hoist::trace::record(folder.file("t.jsonl"), strategy, input, options, record));
  return hoist::support::read_bytes(folder.file("t.jsonl"));
}

inline hoist::trace::Trace load(const std::string& text) {
  std::istringstream stream(text);
  return hoist::trace::read(stream, "t.jsonl");
}

inline hoist::trace::Stats count(const std::string& text) {
  std::istringstream stream(text);
  return hoist::trace::read_stats(stream, "t.jsonl");
}

inline std::string program_at(hoist::trace::Trace& trace, std::size_t step) {
  hoist::trace::Player player(trace);
  player.go_to(trace.after_step(step));
  return trace.nodes.print(player.program());
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace trace_test
