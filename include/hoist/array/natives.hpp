#pragma once

namespace hoist::pack {
class Registry;
}

namespace hoist::array {

/// Adds what the packs `lowering`, `tiling` and `convolution` declare as native, and these conditions:
///
/// - `lengthOf(xs)`: the length of an array, as a size if its type is known.
/// - `mayDivide(k, xs)`: false if `k` is known not to divide that length.
/// - `isLayout(e)`: `e` only selects and rearranges data, and computes none.
/// - `isLayoutStep(e)`, `isStored(e)`, `isFunction(e)`: its outermost call is one that rearranges, is
///   `toMem`, or lacks arguments. A lambda is a function too.
/// - `isSize(n)`: `n` depends on no bound variable, but through `length`.
/// - `isUsedOnce(fun x => e)`: `e` holds `x` at most once, and not inside a function.
void register_natives(pack::Registry& registry);

}  // namespace hoist::array
