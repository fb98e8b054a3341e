#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hoist/pack/library.hpp"

namespace hoist::pack {

/// The options of `check_termination`.
struct TerminationOptions {
  /// The processor time for the whole check.
  double seconds = 0.9;
  /// The check ends soon after another thread sets this.
  const std::atomic<bool>* cancel = nullptr;
  /// No term has a float, so what a guard compares is an integer.
  bool integers_only = false;
};

/// Whether rules end on every term, applied anywhere and in any order.
struct Termination {
  /// The possible answers.
  enum class Answer : std::uint8_t {
    yes,      ///< the rules end on every term
    no,       ///< a loop was found
    unknown,  ///< neither an order nor a loop was found
  };

  /// The answer.
  Answer answer = Answer::unknown;
  /// With `yes`, the orders that were found. With `no`, the steps of a loop. Else the reason.
  std::vector<std::string> lines = {};
  /// With `no`, a term that rewrites to one that holds it, or an instance of it.
  Term loop = {};
  /// The rules of the loop, or the smallest group that could not be ordered.
  std::vector<std::string> rules = {};

  /// "yes", "no" or "unknown".
  [[nodiscard]] const char* answer_name() const {
    return answer == Answer::yes ? "yes" : answer == Answer::no ? "no" : "unknown";
  }
};

/// Decides whether these rules end on every term, by the method of dependency pairs.
[[nodiscard]] Termination check_termination(std::span<const std::shared_ptr<const Rule>> rules,
                                            const TerminationOptions& options = {});
/// The same, for the rules that `pack` itself defines.
[[nodiscard]] Termination check_termination(const Library& library, const Pack& pack,
                                            TerminationOptions options = {});

}  // namespace hoist::pack
