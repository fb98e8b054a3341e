#pragma once

#include <z3++.h>

#include <atomic>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace hoist::pack::proving {

/// Thrown where no answer can be had: something has no translation, or the time is up.
struct Undecided {
  std::string reason;
};

/// A Z3 context with a limit. The limit is in processor time, so that a busy machine gives the same verdicts.
class Session {
 public:
  Session(double seconds, const std::atomic<bool>* cancel);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] z3::context& context() { return context_; }
  [[nodiscard]] bool is_over() const;
  /// Throws `Undecided` if it is over.
  void check() const;
  /// Makes the solver give up after `effort` of Z3's units of work, or with 0 only when the session is over.
  void limit(z3::solver& solver, unsigned effort);
  /// Z3's plain SMT core, which is far quicker to set up than its default solver.
  [[nodiscard]] z3::solver plain_solver(unsigned effort);

 private:
  z3::context context_;
  double seconds_;
  std::clock_t start_ = std::clock();
  const std::atomic<bool>* cancel_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_closing_ = false;
  std::thread watch_;
};

/// The distinct subexpressions, each after its operands.
[[nodiscard]] std::vector<z3::expr> parts_of(const std::vector<z3::expr>& roots);

/// Whether it multiplies or divides two unknowns, or has floats.
[[nodiscard]] bool is_hard(const std::vector<z3::expr>& formulas);

}  // namespace hoist::pack::proving
