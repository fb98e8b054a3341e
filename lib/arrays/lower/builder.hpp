#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "view.hpp"

namespace hoist::lower::detail {

/// Statements that are still being added to. A loop or a branch joins its block only when it is finished,
/// so whatever is added to the block meanwhile comes before it.
struct Block {
  Block* outer = nullptr;
  /// A branch of an `if`: its code may be wrong, or wasted, anywhere else.
  bool is_conditional = false;
  bool is_loop = false;
  std::vector<Node> statements = {};
  /// The guards of places that are known to hold here.
  std::vector<Node> guards = {};
  /// What has been computed here, by expression and by the serial number of the binding it depends on.
  std::map<std::pair<const void*, std::uint64_t>, View> computed = {};
};

/// The body of a C function in the making: its blocks, names, storage and scalar types.
class Builder {
 public:
  /// `real` is `f32` or `f64`: what literals are computed in when they meet nothing else.
  explicit Builder(array::Scalar real) : real_(real) {}

  [[nodiscard]] Block& root() { return root_; }
  [[nodiscard]] Block& current() { return *current_; }
  void add(Node statement);
  /// Runs `build` with `block` as the current one.
  void within(Block& block, const std::function<void()>& build);
  /// The statements that `build` adds to a new block.
  Node nested(const std::function<void()>& build, bool is_conditional = false);

  void loop(const std::string& hint, const Node& count, loops::Schedule schedule,
            const std::function<void(const Node&)>& build);
  /// Skips what `build` adds wherever no part of `place` exists, as far as is known in this block.
  void guarded(const View& place, const array::Type& type, const std::function<void()>& build);

  /// A name like `hint` that nothing else in the function has.
  std::string fresh_name(const std::string& hint);
  void declare_size(const std::string& name);
  [[nodiscard]] Node size(const array::Size& size) const;

  [[nodiscard]] loops::Type c_type(array::Scalar scalar) const;
  /// As a cast of the array language does.
  [[nodiscard]] static Node convert(const Node& value, const loops::Type& type);
  /// A name for a value that is costly to repeat.
  Node share(const Node& value, const std::string& hint);

  /// New storage. `schedules` are for the loops over its outer dimensions.
  View allocate(const std::string& hint, const array::Type& type,
                std::span<const loops::Schedule> schedules = {});
  /// A value that lies in `memory` from `offset` on, one scalar after another.
  [[nodiscard]] View laid_out(const Node& memory, const array::Type& type, const Node& offset) const;
  void copy(const View& from, const View& to, const array::Type& type);

  /// Whether a value is of a constant size that may live on the stack.
  [[nodiscard]] static bool is_small(const array::Type& type);

 private:
  [[nodiscard]] Node size_term(const Term& size) const;
  View allocate_parts(const std::string& hint, const array::Type& type, const array::Size& copies,
                      bool in_array);

  array::Scalar real_;
  Block root_;
  Block* current_ = &root_;
  std::set<std::string> names_;
  /// A counter's name is used again once its loop is over.
  std::set<std::string> counters_;
  std::set<std::string> open_counters_;
  std::map<std::string, int> last_suffixes_;
  std::map<std::string, Node, std::less<>> sizes_;
  std::int64_t stack_elements_ = 0;
  std::uint64_t nodes_ = 0;
};

}  // namespace hoist::lower::detail
