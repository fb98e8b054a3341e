#pragma once

// Symbolic execution by replay. A computation asks its `Path` wherever it could go several ways, and
// `explore` runs it again and again until each way has been taken. So the computation itself reads as a plain
// interpreter.

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "session.hpp"

namespace hoist::pack::proving {

/// Thrown to leave a path that no instance takes.
struct DeadEnd {};

class Path {
 public:
  [[nodiscard]] z3::context& context() const { return session_.context(); }
  /// One of `count` ways.
  [[nodiscard]] std::size_t choose(std::size_t count);
  /// Whether the condition holds on this path. It becomes a fact, either way.
  [[nodiscard]] bool branch(const z3::expr& condition);
  void assume(const z3::expr& fact);
  /// An unknown that differs from all others of this path.
  [[nodiscard]] z3::expr fresh(const z3::sort& sort);
  /// The same unknown whenever `key` is the same.
  [[nodiscard]] z3::expr fresh_for(const z3::expr& key, const z3::sort& sort);
  [[nodiscard]] const std::vector<z3::expr>& facts() const { return facts_; }

 private:
  friend void explore(Session& session, const std::function<void(Path&)>& visit);

  struct Choice {
    std::size_t taken;
    std::size_t count;
  };

  Path(Session& session, z3::solver& pruner, std::vector<Choice>& script)
      : session_(session), pruner_(pruner), script_(script) {}
  bool may_hold(const z3::expr& condition);
  void note(const z3::expr& simplified, bool holds);

  Session& session_;
  z3::solver& pruner_;
  std::vector<Choice>& script_;
  std::size_t position_ = 0;
  std::vector<z3::expr> facts_;
  /// How many of them the pruner has seen.
  std::size_t facts_told_ = 0;
  /// By the id of an expression, which the entry keeps alive.
  std::unordered_map<unsigned, std::pair<z3::expr, bool>> decided_;
  std::unordered_map<unsigned, std::pair<z3::expr, z3::expr>> keyed_;
  int unknowns_ = 0;
};

/// Calls `visit` on every path. It must do the same whenever it gets the same answers.
void explore(Session& session, const std::function<void(Path&)>& visit);

}  // namespace hoist::pack::proving
