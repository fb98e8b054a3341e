#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "hoist/core/context.hpp"
#include "hoist/match/rule.hpp"
#include "hoist/term/term.hpp"

namespace hoist::pack {

/// Is told what the rules of an observed run compute: each attempt, and the strategies, functions and
/// analyses that it calls. They nest, and each ends with `on_return`. As an observer, it is told of the steps
/// of the strategies that are called.
///
/// It listens to its thread for as long as it lives, in place of any that was there before.
class CallListener : public Observer<Term> {
 public:
  /// What a rule has called.
  enum class Callee : std::uint8_t {
    strategy,  ///< a rule or a strategy
    function,  ///< a function of a pack
    analysis,  ///< an analysis of a pack
    host,      ///< a function that is written in C++
  };

  /// Becomes this thread's listener.
  CallListener() : outer_(std::exchange(current_, this)) {}
  CallListener(const CallListener&) = delete;
  CallListener& operator=(const CallListener&) = delete;
  ~CallListener() override { current_ = outer_; }

  /// This thread's listener, or null.
  [[nodiscard]] static CallListener* current() { return current_; }
  /// The same, but only during an attempt.
  [[nodiscard]] static CallListener* active() {
    return current_ != nullptr && current_->depth_ > 0 ? current_ : nullptr;
  }
  /// How many attempts and calls are open.
  [[nodiscard]] std::size_t depth() const { return depth_; }

  /// A rule is about to be tried. `subject` is null on a program that is no term. For a clause of a function,
  /// it is the call.
  virtual void on_attempt(const Rule& rule, const Term& subject) = 0;
  /// A rule is about to make this call.
  virtual void on_call(Callee callee, const Term& call) = 0;
  /// The latest attempt or call ends. `value` is null after a failure, and after an attempt on a program that
  /// is no term.
  virtual void on_return(bool succeeded, const Term& value) = 0;
  /// Gives the reason for which the latest attempt or call is about to fail.
  virtual void on_reason(const std::string& text) = 0;
  /// The call that failed last was meant to fail.
  virtual void on_negation() {}

  /// Whether to report the calls of a function that is written in C++.
  [[nodiscard]] virtual bool wants(const Function& host) const = 0;
  /// Whether to go through the clauses of an analysis, though its value is known by now.
  [[nodiscard]] virtual bool wants_derivation(const Term& call, bool has_value) = 0;

  /// One attempt or call, from its making to its end. It has failed unless `succeed` is called.
  class Frame {
   public:
    /// Opens an attempt of `rule`.
    Frame(CallListener& listener, const Rule& rule, const Term& subject) : listener_(listener) {
      listener.on_attempt(rule, subject);
      ++listener.depth_;
    }
    /// Opens a call.
    Frame(CallListener& listener, Callee callee, const Term& call) : listener_(listener) {
      listener.on_call(callee, call);
      ++listener.depth_;
    }
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame() {
      --listener_.depth_;
      listener_.on_return(succeeded_, value_);
    }

    /// Notes that it has succeeded, with this value.
    void succeed(Term value) {
      succeeded_ = true;
      value_ = std::move(value);
    }

   private:
    CallListener& listener_;
    bool succeeded_ = false;
    Term value_;
  };

  /// While it lives, this thread has no listener.
  class Pause {
    hoist::detail::Override<CallListener*> none_{current_, nullptr};
  };

 private:
  static inline thread_local CallListener* current_ = nullptr;
  CallListener* outer_;
  std::size_t depth_ = 0;
};

}  // namespace hoist::pack
