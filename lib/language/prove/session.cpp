#include "session.hpp"

#include <algorithm>
#include <chrono>
#include <unordered_set>

#include "hoist/support/numbers.hpp"

namespace hoist::pack::proving {

Session::Session(double seconds, const std::atomic<bool>* cancel) : seconds_(seconds), cancel_(cancel) {
  watch_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, std::chrono::milliseconds(20), [&] { return is_closing_; })) {
      if (is_over()) context_.interrupt();
    }
  });
}

Session::~Session() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  wake_.notify_one();
  watch_.join();
}

bool Session::is_over() const {
  return (cancel_ != nullptr && *cancel_) ||
         static_cast<double>(std::clock() - start_) > seconds_ * CLOCKS_PER_SEC;
}

void Session::check() const {
  if (cancel_ != nullptr && *cancel_) throw Undecided{"the check was cancelled"};
  if (is_over())
    throw Undecided{"the solver did not decide it in " + support::shortest_text(seconds_) + " s"};
}

void Session::limit(z3::solver& solver, unsigned effort) {
  z3::params options(context_);
  options.set("rlimit", effort);
  // Z3 would take the signal for itself, and the run would go on to the next rule.
  options.set("ctrl_c", false);
  solver.set(options);
}

z3::solver Session::plain_solver(unsigned effort) {
  z3::solver solver(context_, z3::solver::simple());
  limit(solver, effort);
  return solver;
}

std::vector<z3::expr> parts_of(const std::vector<z3::expr>& roots) {
  std::vector<z3::expr> parts;
  std::unordered_set<unsigned> seen;
  std::vector<std::pair<z3::expr, bool>> pending;
  for (const z3::expr& root : roots) pending.emplace_back(root, false);
  while (!pending.empty()) {
    const auto [part, operands_done] = pending.back();
    pending.pop_back();
    if (operands_done) {
      parts.push_back(part);
    } else if (seen.insert(part.id()).second) {
      pending.emplace_back(part, true);
      for (unsigned i = 0; i < part.num_args(); ++i) pending.emplace_back(part.arg(i), false);
    }
  }
  return parts;
}

bool is_hard(const std::vector<z3::expr>& formulas) {
  return std::ranges::any_of(parts_of(formulas), [](const z3::expr& part) {
    if (part.is_fpa()) return true;
    const Z3_decl_kind kind = part.decl().decl_kind();
    if (kind == Z3_OP_DIV) return !part.arg(1).is_numeral();
    if (kind == Z3_OP_BMUL || (kind >= Z3_OP_BSDIV && kind <= Z3_OP_BSMOD0) ||
        (kind >= Z3_OP_BSDIV_I && kind <= Z3_OP_BSMOD_I))
      return true;
    unsigned unknowns = 0;
    for (unsigned i = 0; kind == Z3_OP_MUL && i < part.num_args(); ++i)
      unknowns += part.arg(i).is_numeral() ? 0 : 1;
    return unknowns > 1;
  });
}

}  // namespace hoist::pack::proving
