#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "hoist/core/name.hpp"

namespace hoist {

/// The limit, or other cause, that stopped a run.
enum class StopReason : std::uint8_t {
  fuel,       ///< the fuel ran out
  deadline,   ///< the deadline passed
  cancelled,  ///< the cancellation flag was set
  cycle,      ///< a term came round again
  depth,      ///< the program, or a recursion, was too deep
  size,       ///< the program, or a search, was too large
  error,      ///< something else went wrong, which `Stop::detail` says
};

/// The reason as one word, such as "fuel".
[[nodiscard]] constexpr std::string_view to_string(StopReason reason) {
  constexpr std::array<std::string_view, 7> words{"fuel",  "deadline", "cancelled", "cycle",
                                                  "depth", "size",     "error"};
  return words[static_cast<std::size_t>(reason)];
}

/// Why a run ended early. No combinator recovers from a stop.
struct Stop {
  /// What stopped the run.
  StopReason reason = StopReason::error;
  /// The rules that were firing, each once, sorted. For a cycle, the rules of the cycle.
  std::vector<std::string> rules{};
  /// More about the reason, or empty.
  std::string detail{};

  /// All this in a sentence, such as "out of fuel; rules firing: addZero".
  [[nodiscard]] std::string message() const {
    constexpr std::array<const char*, 7> openings{"out of fuel",
                                                  "the deadline passed",
                                                  "cancelled",
                                                  "the rules go round in a cycle",
                                                  "the depth limit was reached",
                                                  "the size limit was reached",
                                                  "stopped by an error"};
    std::string text = openings[static_cast<std::size_t>(reason)];
    if (!detail.empty()) text.append(": ").append(detail);
    const char* separator = "; rules firing: ";
    for (const std::string& rule : rules) {
      text.append(separator).append(rule);
      separator = ", ";
    }
    return text;
  }
};

/// Why a rule did not apply: a string literal, or a function that builds the text when somebody asks.
/// The function is stored in place, so a reason allocates nothing. It must capture by value.
class Reason {
 public:
  /// The most bytes that the function may capture.
  static constexpr std::size_t capacity = 48;

  Reason() = default;
  /// A reason whose text is fixed.
  template <std::size_t Size>
  Reason(const char (&literal)[Size])  // NOLINT(*-avoid-c-arrays)
      : Reason([text = &literal[0]] { return text; }) {}
  /// A reason whose text is what `build()` gives.
  template <class Build>
  requires std::is_invocable_v<const Build&> Reason(Build build) : operations_(&operations_for<Build>) {
    static_assert(alignof(Build) <= alignof(void*),
                  "hoist: a failure's reason captures an over-aligned value");
    static_assert(sizeof(Build) <= capacity,
                  "hoist: a failure's reason may capture at most 48 bytes; capture handles, not text");
    new (storage_.data()) Build(std::move(build));
  }
  /// Copies the function.
  Reason(const Reason& other) { copy(other); }
  /// Replaces the function by a copy of another.
  Reason& operator=(const Reason& other) {
    if (this != &other) {
      clear();
      copy(other);
    }
    return *this;
  }
  ~Reason() { clear(); }

  /// Whether there is a reason.
  explicit operator bool() const { return operations_ != nullptr; }
  /// Builds the text, which is empty if there is no reason.
  [[nodiscard]] std::string text() const {
    return operations_ != nullptr ? operations_->build(storage_.data()) : std::string();
  }
  /// Forgets the reason.
  void clear() {
    if (operations_ != nullptr) std::exchange(operations_, nullptr)->destroy(storage_.data());
  }

 private:
  struct Operations {
    std::string (*build)(const void*);
    void (*copy)(const void*, void*);
    void (*destroy)(void*);
  };
  template <class Build>
  static constexpr Operations operations_for{
      [](const void* self) { return std::string((*static_cast<const Build*>(self))()); },
      [](const void* self, void* target) { new (target) Build(*static_cast<const Build*>(self)); },
      [](void* self) { static_cast<Build*>(self)->~Build(); }};

  void copy(const Reason& other) {
    if (other.operations_ != nullptr) other.operations_->copy(other.storage_.data(), storage_.data());
    operations_ = other.operations_;
  }

  const Operations* operations_ = nullptr;
  alignas(void*) std::array<std::byte, capacity> storage_{};
};

namespace detail {

/// A reason, the rule that gave it, and how telling it is.
struct Explanation {
  Name rule{};
  Reason reason{};
  int rank = 0;
};

struct FailureAccess;

}  // namespace detail

/// Which strategy failed, and why if a rule said so. Allocates nothing, and may outlive the strategy.
class Failure {
 public:
  /// The most bytes of the strategy's text that are kept.
  static constexpr std::size_t longest_name = 119;

  Failure() = default;
  /// The failure of the strategy with this text. `rank` is as for `because`.
  explicit Failure(std::string_view strategy, const Reason& reason = {}, int rank = 0)
      : explanation_{Name(), reason, rank} {
    rename(strategy);
  }
  /// Carries a stop in place of a failure.
  explicit Failure(std::shared_ptr<const Stop> stop) : stop_(std::move(stop)) {}

  /// The strategy as it was written; of a sequence, the part that failed. A long one ends in "...".
  [[nodiscard]] std::string_view strategy() const { return {text_.data(), size_}; }
  /// The innermost named strategy around it, if any.
  [[nodiscard]] Name within() const { return within_; }
  /// The most telling reason that a rule gave, or "".
  [[nodiscard]] std::string reason() const { return explanation_.reason.text(); }
  /// The rule that gave that reason.
  [[nodiscard]] Name rule() const { return explanation_.rule; }

  /// All this in a sentence, such as "topdown(mulOne) failed in simplify".
  [[nodiscard]] std::string message() const {
    if (stop_) return stop_->message();
    std::string text(size_ == 0 ? "the strategy" : strategy());
    text += " failed";
    if (!within_.empty()) text.append(" in ").append(within_.text());
    if (!explanation_.reason) return text;
    if (!rule().empty() && rule().text() != strategy()) text.append(": ").append(rule().text());
    return text.append(": ").append(reason());
  }

 private:
  friend struct detail::FailureAccess;

  void rename(std::string_view strategy) {
    size_ = static_cast<std::uint8_t>(strategy.copy(text_.data(), longest_name));
    if (strategy.size() > longest_name) std::string_view("...").copy(&text_[longest_name - 3], 3);
  }

  std::array<char, longest_name> text_{};
  std::uint8_t size_ = 0;
  Name within_;
  detail::Explanation explanation_;
  std::shared_ptr<const Stop> stop_;
};

/// What a rule returns to fail with a reason. Of several reasons in a run, the user sees the one of
/// highest rank, and the first among equals.
[[nodiscard]] inline Failure because(const Reason& reason, int rank = 0) { return Failure({}, reason, rank); }

namespace detail {

struct FailureAccess {
  static Explanation& explanation(Failure& failure) { return failure.explanation_; }
  static const Explanation& explanation(const Failure& failure) { return failure.explanation_; }
  static const std::shared_ptr<const Stop>& stop(const Failure& failure) { return failure.stop_; }
  static void rename(Failure& failure, std::string_view strategy, Name within) {
    failure.rename(strategy);
    failure.within_ = within;
  }
};

}  // namespace detail
}  // namespace hoist
