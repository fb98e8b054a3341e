#pragma once

// What the type checker and the interpreter have in common: both run a term, one on types and one on values.

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/array/infer.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::array::detail {

/// The value of one bound variable, the sizes that its declared type names, and the scope around it.
template <class Value>
struct Scope {
  using Pointer = std::shared_ptr<const Scope>;

  Value value;
  Pointer outer;
  std::vector<std::pair<term::Symbol, Value>> sizes = {};
  /// The values of shared subterms that were computed in this scope.
  mutable std::vector<std::pair<const void*, Value>> computed = {};
};

template <class Value>
const Value* find_variable(const Scope<Value>* scope, std::uint32_t index) {
  for (; scope != nullptr && index > 0; --index) scope = scope->outer.get();
  return scope != nullptr && scope->outer ? &scope->value : nullptr;  // the outermost scope binds nothing
}

template <class Value>
const Value* find_size(const Scope<Value>* scope, term::Symbol name) {
  for (; scope != nullptr; scope = scope->outer.get()) {
    for (const auto& entry : scope->sizes) {
      if (entry.first == name) return &entry.second;
    }
  }
  return nullptr;
}

/// The terms that are being run, outermost first: for the places of errors, and to limit their nesting.
class Trail {
 public:
  explicit Trail(const term::SourceMap* places) : places_(places) {}

  /// Keeps a term on the trail while it lives.
  class Step {
   public:
    Step(Trail& trail, const Term& term) : trail_(trail) {
      if (trail.terms_.size() >= max_nesting) {
        trail.fail("the program nests more than " + std::to_string(max_nesting) + " deep");
      }
      trail.terms_.push_back(&term);
    }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() {
      trail_.terms_.pop_back();
      if (trail_.hashes_.size() > trail_.terms_.size()) trail_.hashes_.pop_back();
    }

   private:
    Trail& trail_;
  };

  /// Tell apart the primitives that the innermost term runs: wherever it is reached from, or on this trail.
  [[nodiscard]] std::uint64_t term_key(std::string_view primitive) const {
    return std::hash<const void*>()(terms_.back()->identity()) ^ std::hash<std::string_view>()(primitive);
  }
  [[nodiscard]] std::uint64_t trail_key(std::string_view primitive) {
    return hash() ^ std::hash<std::string_view>()(primitive);
  }

  /// Tells the ways to reach a term apart. It costs the steps that were taken since the last call.
  [[nodiscard]] std::uint64_t hash() {
    while (hashes_.size() < terms_.size()) {
      const std::uint64_t outer = hashes_.empty() ? 0 : hashes_.back();
      const std::uint64_t own = std::hash<const void*>()(terms_[hashes_.size()]->identity());
      hashes_.push_back((std::rotl(outer, 29) ^ own) * 0x9E37'79B9'7F4A'7C15);
    }
    return hashes_.back();
  }

  /// Throws an `InputError` at the innermost term that the user wrote.
  [[noreturn]] void fail(std::string message, std::string fix = {}) const {
    for (auto term = terms_.rbegin(); places_ != nullptr && term != terms_.rend(); ++term) {
      if (const auto place = places_->find(**term)) {
        throw support::InputError(*place, std::move(message), std::move(fix));
      }
    }
    throw support::InputError({}, std::move(message), std::move(fix));
  }

 private:
  const term::SourceMap* places_;
  std::vector<const Term*> terms_;
  /// Of the first term, the first two, and so on, as far as they have been asked for.
  std::vector<std::uint64_t> hashes_;
};

}  // namespace hoist::array::detail
