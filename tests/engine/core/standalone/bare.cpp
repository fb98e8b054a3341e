// Uses every header of core without exceptions and without RTTI, and counts allocations.
// .ci/checks/embedding builds and runs it.

#include <hoist/core.hpp>
#include <hoist/core/analysis.hpp>
#include <hoist/core/derive.hpp>
#include <hoist/core/hierarchy.hpp>
#include <hoist/core/parallel.hpp>
#include <hoist/core/patterns.hpp>
#include <hoist/core/queries.hpp>
#include <hoist/core/unique.hpp>

#include <cstdlib>

static std::atomic<int> allocations = 0;

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Number {
  BOOST_HANA_DEFINE_STRUCT(Number, (int, value));
};
struct Add {
  BOOST_HANA_DEFINE_STRUCT(Add, (Expr, left), (Expr, right));
};
struct Node : std::variant<Number, Add> {};

template <>
struct hoist::Traversal<Expr> : hoist::Adapt<hoist::Variant<Expr>> {};

int main() {
  using namespace hoist::patterns;
  using Tree = hoist::Traversal<Expr>;
  const auto add = rewrite<Expr>("add", of<Add>(of<Number>(a), of<Number>(b)), of<Number>(a + b));
  const auto swap = rewrite<Expr>("swap", of<Add>(x, y), of<Add>(y, x));
  const auto size = [](const Expr& e) { return ranges::distance(hoist::subterms(e)); };
  const hoist::Strategy<Expr> evaluate =
      hoist::parallel_all(hoist::innermost(add), {.threads = 2, .least_size = 1}) >>
      hoist::best(size, hoist::id, hoist::norm(add));

  const Expr three = Tree::make(Add{Tree::make(Number{1}), Tree::make(Number{2})});
  const Expr nine = Tree::make(Add{three, Tree::make(Add{three, three})});
  const bool right = Tree::print(*evaluate(nine)) == "Number(9)" &&
                     hoist::run(evaluate, nine, {.fuel = 1}).stopped() &&
                     hoist::norm(swap)(nine).stop().reason == hoist::StopReason::cycle;

  const auto decline = hoist::rule<Expr>("decline", [](const Expr& e) -> hoist::RewriteResult<Expr> {
    return hoist::because([e] { return Tree::print(e); });
  });
  const hoist::Strategy<Expr> failing = hoist::id >> hoist::topdown(decline | hoist::one(decline));
  const int before = allocations;
  const bool fails_without_allocating = failing(nine).failed() && allocations == before;
  return right && fails_without_allocating ? 0 : 1;
}
