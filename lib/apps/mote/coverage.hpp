#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "node.hpp"

namespace hoist::mote::detail {

/// Finds out whether some statements write every element of an array before they read an old one, by
/// running their loops with the counters alone.
class Coverage {
 public:
  /// How a variable or a call bears on the array.
  enum class Bearing : std::uint8_t { none, is_the_array, may_touch_it };

  /// `iterations` is what is left for all loops; when it runs out, the answer is no.
  Coverage(const Type& array, std::function<Bearing(const Tree&)> bearing, std::int64_t& iterations)
      : array_(array), bearing_(std::move(bearing)), iterations_(iterations) {}

  /// False if the statement may read an old element, or jump away, before all are written.
  [[nodiscard]] bool run(const Tree& statement);
  [[nodiscard]] bool is_complete() const { return overwritten_ || std::ssize(history_) == array_.count(); }

 private:
  /// The elements that a statement writes, which `suppose` does not keep.
  struct Writes {
    bool is_safe;
    bool is_complete;
    std::vector<std::size_t> elements;
  };

  Writes suppose(const Tree& statement);
  bool run_branch(const Tree& branch);
  bool run_loop(const Tree& loop);
  bool matters(const Tree& tree);
  bool reads_only_written(const Tree& tree);
  bool subscripts_read_only_written(const Tree& element);
  [[nodiscard]] bool is_element(const Tree& tree) const;
  [[nodiscard]] std::optional<std::int64_t> value_of(const Tree& tree) const;
  [[nodiscard]] std::optional<std::int64_t> position_of(const Tree& element) const;
  [[nodiscard]] bool is_written(std::size_t position) const {
    return position < written_.size() && written_[position];
  }
  void write(std::size_t position);

  const Type& array_;
  std::function<Bearing(const Tree&)> bearing_;
  std::int64_t& iterations_;
  bool overwritten_ = false;
  std::vector<bool> written_;
  std::vector<std::size_t> history_;  ///< The written positions, in order.
  std::map<const Symbol*, std::int64_t> counters_;
  std::unordered_map<const Node*, bool> matters_;
};

}  // namespace hoist::mote::detail
