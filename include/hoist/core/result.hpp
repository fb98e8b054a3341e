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

/// How a strategy ended. `unchanged` is a success in which no rule application was kept.
enum class Status : std::uint8_t { failed, stopped, unchanged, changed };

/// What a strategy gives its caller: a program, a failure, or a stop.
template <class P>
class [[nodiscard]] RewriteResult {
 public:
  using Program = P;

  /// A success. See also `hoist::changed` and `hoist::unchanged`.
  RewriteResult(P program, bool changed = true)
      : status_(changed ? Status::changed : Status::unchanged), program_(std::move(program)) {}
  RewriteResult(const Failure& failure)
      : status_(detail::FailureAccess::stop(failure) ? Status::stopped : Status::failed), failure_(failure) {}
  RewriteResult(std::nullopt_t /*no_match*/) : RewriteResult(Failure()) {}
  RewriteResult(Stop stop) : RewriteResult(Failure(std::make_shared<const Stop>(std::move(stop)))) {}

  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] bool succeeded() const { return status_ >= Status::unchanged; }
  [[nodiscard]] bool changed() const { return status_ == Status::changed; }
  [[nodiscard]] bool failed() const { return status_ == Status::failed; }
  [[nodiscard]] bool stopped() const { return status_ == Status::stopped; }
  explicit operator bool() const { return succeeded(); }

  /// The program. Requires a success.
  const P& operator*() const& { return *program_; }
  P& operator*() & { return *program_; }
  P operator*() && { return std::move(*program_); }
  const P* operator->() const { return std::addressof(*program_); }
  [[nodiscard]] P value_or(P otherwise) const { return succeeded() ? *program_ : std::move(otherwise); }

  /// Requires no success. After a stop, its message is the stop's.
  [[nodiscard]] const Failure& failure() const {
    assert(!succeeded());
    return *failure_;
  }
  /// Requires `stopped()`.
  [[nodiscard]] const Stop& stop() const {
    assert(stopped());
    return *detail::FailureAccess::stop(*failure_);
  }

 private:
  Status status_;
  std::optional<P> program_;
  std::optional<Failure> failure_;
};

template <class P>
RewriteResult<P> changed(P program) {
  return {std::move(program), true};
}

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
  Outcome(Outcome&& other) noexcept : status_(other.status_) {
    if (changed()) new (address()) P(std::move(*other));
  }
  Outcome& operator=(Outcome&& other) noexcept {
    if (changed()) (**this).~P();
    status_ = other.status_;
    if (changed()) new (address()) P(std::move(*other));
    return *this;
  }
  ~Outcome() {
    if (changed()) (**this).~P();
  }

  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] bool succeeded() const { return status_ >= Status::unchanged; }
  [[nodiscard]] bool changed() const { return status_ == Status::changed; }
  [[nodiscard]] bool failed() const { return status_ == Status::failed; }
  [[nodiscard]] bool stopped() const { return status_ == Status::stopped; }

// GCC cannot always see that the status guards the program, and would warn in the user's code.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
  /// Requires `changed()`.
  P& operator*() { return storage_.program; }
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
