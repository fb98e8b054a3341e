#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "hoist/core/failure.hpp"

namespace hoist {

/// How tightly the operator around a strategy binds.
enum class Binding : std::uint8_t {
  none,      ///< there is no operator around it
  choice,    ///< `<+`
  sequence,  ///< `;`
};

/// Where a strategy prints itself, in the syntax of packs.
class Description {
 public:
  /// Keeps only as much as a `Failure` holds, and allocates nothing.
  Description() = default;
  /// Appends all that is printed to `whole`.
  explicit Description(std::string& whole) : whole_(&whole) {}

  /// Prints text.
  [[gnu::noinline]] Description& operator<<(std::string_view text) {
    if (whole_ != nullptr) {
      whole_->append(text);
    } else {
      size_ += text.copy(start_.data() + size_, start_.size() - size_);
    }
    return *this;
  }
  /// Prints a number.
  Description& operator<<(std::size_t number) {
    if (number >= 10) *this << number / 10;
    return *this << std::string_view("0123456789").substr(number % 10, 1);
  }

  /// `name(argument, ...)`, where an argument is a strategy, a number or text.
  template <class... Arguments>
  void call(std::string_view name, const Arguments&... arguments) {
    *this << name;
    std::string_view separator = "(";
    ((*this << separator, separator = ", ", operand(arguments, Binding::none)), ...);
    *this << ")";
  }
  /// Operands with a symbol between them, in parentheses if the operator around them binds tighter.
  class Chain {
   public:
    /// Opens a chain whose operator is `symbol`, and binds as tightly as `binding`.
    Chain(Description& out, std::string_view symbol, Binding binding)
        : out_(out), symbol_(symbol), binding_(binding), parenthesised_(out.around_ > binding) {
      if (parenthesised_) out_ << "(";
    }
    Chain(const Chain&) = delete;
    Chain& operator=(const Chain&) = delete;
    ~Chain() {
      if (parenthesised_) out_ << ")";
    }

    /// Where the next operand goes.
    [[gnu::noinline]] Description& next() {
      if (std::exchange(started_, true)) out_ << symbol_;
      out_.around_ = binding_;
      return out_;
    }

   private:
    Description& out_;
    std::string_view symbol_;
    Binding binding_;
    bool parenthesised_;
    bool started_ = false;
  };

  /// Prints two operands with `symbol` between them.
  template <class Left, class Right>
  void infix(const Left& left, std::string_view symbol, const Right& right, Binding binding) {
    Chain chain(*this, symbol, binding);
    chain.next().operand(left, binding);
    chain.next().operand(right, binding);
  }
  /// Prints a strategy, a number or text. `around` is how tightly the operator around it binds.
  template <class Operand>
  void operand(const Operand& value, Binding around = Binding::none) {
    around_ = around;
    if constexpr (requires { value.describe(*this); }) {
      if (size_ < start_.size()) value.describe(*this);
    } else {
      *this << value;
    }
  }

  /// What a default-constructed description has kept.
  [[nodiscard]] std::string_view start() const { return {start_.data(), size_}; }

 private:
  std::string* whole_ = nullptr;
  std::array<char, Failure::longest_name + 1> start_{};
  std::size_t size_ = 0;
  Binding around_ = Binding::none;
};

namespace detail {

/// Finds the part of a strategy that failed, after the event, so that failing itself costs nothing.
struct Blame {
  const Failure& callable_failure;
  std::uint64_t trail;  // see `RunState::blame_trail`
  int trail_length = 64;
  Name within{};
  Description culprit{};

  template <class S>
  void assign(const S& strategy) {
    if constexpr (requires { strategy.blame(*this); }) {
      strategy.blame(*this);
    } else {
      strategy.describe(culprit);
    }
  }
};

}  // namespace detail
}  // namespace hoist
