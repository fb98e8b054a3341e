#pragma once

namespace hoist::pack {
class Registry;
}

namespace hoist::array {

/// Adds what the packs `lowering`, `tiling`, `convolution` and `schedules` declare as native, and these
/// conditions:
///
/// - `lengthOf(xs)`: the length of an array, as a size if its type is known.
/// - `mayDivide(k, xs)`: false if `k` is known not to divide that length.
/// - `isLayout(e)`: `e` only selects and rearranges data, and computes none.
/// - `isLayoutStep(e)`, `isStored(e)`, `isFunction(e)`: its outermost call is one that rearranges, is
///   `toMem`, or lacks arguments. A lambda is a function too.
/// - `isSize(n)`: `n` depends on no bound variable, but through `length`.
/// - `isUsedOnce(fun x => e)`: `e` holds `x` at most once, and not inside a function.
///
/// These can be called only inside `$( )`:
///
/// - `target(name)`: see `set_target`.
/// - `rankOf(e)`: the number of dimensions. It has no value if the type is unknown.
/// - `workOf(e)`: a rough count of its operations, in which a loop of unknown length is a long one.
/// - `filledUp(k, v, xs)`: `xs`, padded with `v` where its type does not say that `k` divides its length.
/// - `contiguousReads(fun i => e)`, `stridedReads(fun i => e)`: how many reads of `e` move to the next
///   element in memory as `i` grows by one, and how many move elsewhere. Both look through layouts, and
///   ignore borders.
void register_natives(pack::Registry& registry);

}  // namespace hoist::array
