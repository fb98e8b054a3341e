// A schedule with open choices, and the search among them.
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hoist::cli {

/// A strategy expression in which `choose(a, b, …)` may stand for a size or a strategy. Choices may nest.
class OpenSchedule {
 public:
  /// For each choice, the position of the option that is taken.
  using Picks = std::vector<std::size_t>;

  /// Throws `support::InputError` if a choice is not closed, or has an empty option.
  explicit OpenSchedule(std::string_view text);

  /// The number of options of each choice, in the order of the text.
  [[nodiscard]] const std::vector<std::size_t>& options() const { return options_; }
  [[nodiscard]] std::string closed(const Picks& picks) const;

 private:
  /// Plain text, and then perhaps a choice.
  struct Piece {
    std::string text;
    std::size_t choice = 0;
    std::vector<std::vector<Piece>> options = {};
  };

  std::vector<Piece> read(std::string_view& rest, std::size_t depth);
  static std::string closed(const std::vector<Piece>& pieces, const Picks& picks);

  std::vector<std::size_t> options_;
  std::vector<Piece> pieces_;
};

/// Proposes each point of a schedule once: the first options, and then always one that differs from the best
/// so far in as few choices as can be.
class ScheduleSearch {
 public:
  explicit ScheduleSearch(std::vector<std::size_t> options);

  /// Nothing once all have been proposed.
  std::optional<OpenSchedule::Picks> next();
  void improved(OpenSchedule::Picks best) { best_ = std::move(best); }

 private:
  bool find_untried(OpenSchedule::Picks& picks, std::size_t from, std::size_t changes);

  std::vector<std::size_t> options_;
  OpenSchedule::Picks best_;
  std::set<OpenSchedule::Picks> tried_;
};

}  // namespace hoist::cli
