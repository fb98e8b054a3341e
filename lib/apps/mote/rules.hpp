#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "hoist/core/strategy.hpp"
#include "program.hpp"

namespace hoist::mote::detail {

using Rewrite = std::optional<Tree>;

[[nodiscard]] Strategy<Tree> named_rule(std::string_view name, std::function<Rewrite(const Tree&)> rewrite);

/// Whether the node works on each element of its array operands.
[[nodiscard]] bool is_elementwise(const Tree& tree);
/// Whether a product reads each element of this operand more than once.
[[nodiscard]] bool is_reread(const Tree& parent, std::size_t operand);
/// The variable, and every array that it may stand for as a parameter.
[[nodiscard]] std::set<const Symbol*> arrays_behind(const Symbol* symbol);

// Each of these is a choice of rules for one node.

/// Moves statements out of expressions, and flattens blocks.
[[nodiscard]] Strategy<Tree> statement_rules(Program& program);
/// Removes an array that only carries a value to the next statement. `root` is the whole program.
[[nodiscard]] Strategy<Tree> inlining_rules(const Tree& root);
/// Passes a ring itself, in order, where a copy of it would make no difference.
[[nodiscard]] Strategy<Tree> ring_rules(const Tree& root);
/// Stores what must not, or should not, be worked out element by element.
[[nodiscard]] Strategy<Tree> storage_rules(Program& program, bool fuse);
/// Turns array statements into loops, and pushes their subscripts down to the arrays.
[[nodiscard]] Strategy<Tree> fusion_rules(Program& program);

/// Rewrites the program until arrays are only indexed and passed. Throws `Stopped`.
[[nodiscard]] Tree rewrite_to_loops(Program& program, const Options& options);

}  // namespace hoist::mote::detail
