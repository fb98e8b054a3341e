// Each case must give one compile error, with the words in its comment. .ci/checks/embedding compiles them.

#include <hoist/core.hpp>
#if CASE == 11
#include <hoist/core/patterns.hpp>
#endif

struct Tree {
  const Tree* children;
  std::size_t count;
};

#if CASE != 1
template <>
struct hoist::Traversal<Tree> {
#if CASE != 2
  static std::size_t arity(const Tree& tree) { return tree.count; }
#endif
#if CASE == 3
  static const Tree* child(const Tree& tree, std::size_t i) { return tree.children + i; }
#else
  static Tree child(const Tree& tree, std::size_t i) { return tree.children[i]; }
#endif
#if CASE == 4
  static Tree rebuild(const Tree& tree, std::vector<Tree> /*children*/) { return tree; }
#else
  static Tree rebuild(const Tree& tree, std::span<Tree> /*children*/) { return tree; }
#endif
};
#endif

int main() {
  const auto same = hoist::rule<Tree>("same", [](const Tree& tree) { return std::optional(tree); });
  [[maybe_unused]] const auto of_int = hoist::rule<int>("ofInt", [](int n) { return std::optional(n); });
  // 1: write template <> struct hoist::Traversal<P> with arity(p), child(p, i) and rebuild(p, children)
  // 2: Traversal<P> needs static std::size_t arity(const P&)
  // 3: Traversal<P> needs static P child(const P&, std::size_t i)
  // 4: Traversal<P> needs static P rebuild(const P&, std::span<P> children)
  const hoist::Strategy<Tree> pass =
      hoist::topdown(same) >> hoist::all(same) >> hoist::norm(same | hoist::fail);
#if CASE == 5
  // 5: write a rule<P> as [](const P& node) -> std::optional<P>
  static_cast<void>(hoist::topdown(hoist::rule<Tree>("wrong", [](const Tree&) { return true; }))(Tree{}));
#elif CASE == 6
  // 6: write a rule<P> as [](const P& node) -> std::optional<P>
  static_cast<void>(
      hoist::topdown(hoist::rule<Tree>("wrong", [](Tree& tree) { return std::optional(tree); }))(Tree{}));
#elif CASE == 7
  // 7: Strategy<P> needs rules made by rule<P>
  const hoist::Strategy<Tree> wrong = of_int;
#elif CASE == 8
  // 8: give every rule<P> the same P
  static_cast<void>(hoist::topdown(same | of_int)(Tree{}));
#elif CASE == 9
  // 9: wrap a function that returns std::optional<P> in hoist::rule<P>(name, function)
  static_cast<void>(hoist::topdown([](const Tree& tree) { return std::optional(tree); })(Tree{}));
#elif CASE == 10
  // 10: pass it the P of its rule<P>
  static_cast<void>(pass(42));
#elif CASE == 11
  // 11: uses a variable that the left side does not bind
  static_cast<void>(
      hoist::patterns::rewrite<Tree>("unbound", hoist::patterns::x, hoist::patterns::y)(Tree{}));
#endif
  return hoist::run(pass, Tree{}, {.fuel = 10}).stopped() ? 0 : 1;
}
