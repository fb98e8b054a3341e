#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <hoist/core/name.hpp>

namespace hoist::trace::detail {

/// How often each rule has been tried. The rules of a choice are tried in order, so one count for how far
/// each try came stands for all of them.
class Tries {
 public:
  void add(Name rule, std::uint64_t times);
  /// `rules` are the first of a choice, which is known by their address.
  void add_each(std::span<const Name> rules);
  [[nodiscard]] std::map<std::string, std::uint64_t> totals();

 private:
  struct Choice {
    std::vector<Name> rules;
    /// For each rule, the tries that ended with it.
    std::vector<std::uint64_t> endings;
  };
  struct Count {
    Name rule;
    std::uint64_t times = 0;
  };

  void settle(Choice& choice);
  void settle_all();

  std::unordered_map<const void*, Count> counts_;
  std::unordered_map<const Name*, Choice> choices_;
  /// The entries that were used last. Rules that are written in C++ are counted in turn at each node.
  std::array<Count*, 256> last_counts_{};
  std::pair<const Name* const, Choice>* last_choice_ = nullptr;
};

}  // namespace hoist::trace::detail
