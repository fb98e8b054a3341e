#pragma once

#include <cassert>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include "hoist/core/failure.hpp"

namespace hoist {

/// How a strategy ended.
enum class Status : std::uint8_t {
  failed,     ///< it does not apply, and a choice may try something else
  stopped,    ///< a limit has ended the run
  unchanged,  ///< it succeeded, and no rule application was kept
  changed,    ///< it succeeded, and some rule application was kept
};

/// What a strategy gives its caller: a program, a failure, or a stop. A failure means that the strategy does
/// not apply. A stop means that a limit has ended the run.
///
/// \snippet reference/main.cpp RewriteResult
template <class P>
class [[nodiscard]] RewriteResult {
 public:
  /// The type of the program.
  using Program = P;

  /// A success. See also `hoist::changed` and `hoist::unchanged`.
  RewriteResult(P program, bool changed = true)
      : status_(changed ? Status::changed : Status::unchanged), program_(std::move(program)) {}
  /// A failure, or the stop that `failure` carries.
  RewriteResult(const Failure& failure)
      : status_(detail::FailureAccess::stop(failure) ? Status::stopped : Status::failed), failure_(failure) {}
  /// A failure without a reason, so that a rule may return `std::nullopt`.
  RewriteResult(std::nullopt_t /*no_match*/) : RewriteResult(Failure()) {}
  /// A stop.
  RewriteResult(Stop stop) : RewriteResult(Failure(std::make_shared<const Stop>(std::move(stop)))) {}

  /// How the strategy ended.
  [[nodiscard]] Status status() const { return status_; }
  /// Whether there is a program, changed or not.
  [[nodiscard]] bool succeeded() const { return status_ >= Status::unchanged; }
  /// Whether it succeeded, and some rule application was kept.
  [[nodiscard]] bool changed() const { return status_ == Status::changed; }
  /// Whether the strategy did not apply. It is false after a stop.
  [[nodiscard]] bool failed() const { return status_ == Status::failed; }
  /// Whether a limit ended the run.
  [[nodiscard]] bool stopped() const { return status_ == Status::stopped; }
  /// The same as `succeeded()`.
  explicit operator bool() const { return succeeded(); }

  /// The program. Requires a success.
  const P& operator*() const& { return *program_; }
  /// The program, to be changed. Requires a success.
  P& operator*() & { return *program_; }
  /// The program, moved out. Requires a success.
  P operator*() && { return std::move(*program_); }
  /// The program's members. Requires a success.
  const P* operator->() const { return std::addressof(*program_); }
  /// The program after a success, and else `otherwise`.
  [[nodiscard]] P value_or(P otherwise) const { return succeeded() ? *program_ : std::move(otherwise); }

  /// What failed, and why. Requires no success. After a stop, its message is the stop's.
  [[nodiscard]] const Failure& failure() const {
    assert(!succeeded());
    return *failure_;
  }
  /// Why the run stopped. Requires `stopped()`.
  [[nodiscard]] const Stop& stop() const {
    assert(stopped());
    return *detail::FailureAccess::stop(*failure_);
  }

 private:
  Status status_;
  std::optional<P> program_;
  std::optional<Failure> failure_;
};

/// A success that has rewritten its input to `program`.
template <class P>
RewriteResult<P> changed(P program) {
  return {std::move(program), true};
}

/// A success that has left its input, `program`, as it was.
template <class P>
RewriteResult<P> unchanged(P program) {
  return {std::move(program), false};
}

/// What strategies hand each other inside a run: a status, and a program only if it changed.
/// The details of a failure or a stop stay in the `Context`.
template <class P>
class [[nodiscard]] Outcome {
 public:
  /// Any status but `changed`.
  Outcome(Status status) : status_(status) { assert(status != Status::changed); }
  /// A changed program. A rule gets one from `Context::step`, which also spends fuel and tells observers.
  explicit Outcome(P&& program) : status_(Status::changed) { new (address()) P(std::move(program)); }
  /// Takes the status and the program of `other`.
  Outcome(Outcome&& other) noexcept : status_(other.status_) {
    if (changed()) new (address()) P(std::move(*other));
  }
  /// Takes the status and the program of `other`, in place of its own.
  Outcome& operator=(Outcome&& other) noexcept {
    if (changed()) (**this).~P();
    status_ = other.status_;
    if (changed()) new (address()) P(std::move(*other));
    return *this;
  }
  ~Outcome() {
    if (changed()) (**this).~P();
  }

  /// How the strategy ended.
  [[nodiscard]] Status status() const { return status_; }
  /// Whether it succeeded, with a change or without.
  [[nodiscard]] bool succeeded() const { return status_ >= Status::unchanged; }
  /// Whether it succeeded with a new program.
  [[nodiscard]] bool changed() const { return status_ == Status::changed; }
  /// Whether the strategy did not apply.
  [[nodiscard]] bool failed() const { return status_ == Status::failed; }
  /// Whether a limit ended the run.
  [[nodiscard]] bool stopped() const { return status_ == Status::stopped; }

// GCC cannot always see that the status guards the program, and would warn in the user's code.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
  /// The new program. Requires `changed()`.
  P& operator*() { return storage_.program; }
  /// The same, to be read only.
  const P& operator*() const { return storage_.program; }
  /// The program after a success on `input`.
  [[nodiscard]] const P& program_or(const P& input) const { return changed() ? storage_.program : input; }
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

 private:
  union Storage {
    Storage() : nothing() {}
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage() {}  // NOLINT(modernize-use-equals-default): a default one would be deleted
    char nothing;
    P program;
  };
  void* address() { return std::addressof(storage_.program); }

  Storage storage_;
  Status status_;
};

}  // namespace hoist
