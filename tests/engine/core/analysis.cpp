#include "hoist/core/analysis.hpp"

#include <doctest/doctest.h>

#include <random>
#include <stdexcept>

#include "tree.hpp"

namespace analysis_tests {

/// Classes of nodes, which may form cycles. With one node in each class, it is a graph.
struct Net {
  std::vector<std::vector<std::vector<std::size_t>>> operands;
};
struct Member {
  const Net* net;
  std::size_t group;
  std::size_t index = 0;
};

}  // namespace analysis_tests

template <>
struct hoist::Traversal<analysis_tests::Member> {
  using Member = analysis_tests::Member;

  static std::size_t arity(const Member& node) { return node.net->operands[node.group][node.index].size(); }
  static Member child(const Member& node, std::size_t i) {
    return {node.net, node.net->operands[node.group][node.index][i]};
  }
  static std::size_t identity(const Member& node) { return node.group; }
  static std::vector<Member> members(const Member& node) {
    std::vector<Member> all;
    while (all.size() < node.net->operands[node.group].size())
      all.push_back({node.net, node.group, all.size()});
    return all;
  }
};

namespace analysis_tests {
namespace {

using core_test::node;
using core_test::Tree;
using hoist::Facts;

struct Height {
  using Value = int;
  static inline std::size_t calls = 0;
  static inline std::size_t questions = 0;

  template <class P>
  std::optional<int> operator()(const P& subject, Facts<P>& facts) const {
    ++calls;
    int height = 0;
    for (std::size_t i = 0; i < facts.traversal().arity(subject); ++i) {
      ++questions;
      const std::optional<int> below = facts.of(*this, facts.child(subject, i));
      if (!below) return std::nullopt;
      height = std::max(height, *below + 1);
    }
    return height;
  }
  static int merge(int a, int b) { return std::min(a, b); }
};

Tree tower(int height, std::size_t width = 1) {
  Tree top = node('a');
  for (; height > 0; --height) top = node('g', std::vector(width, top));
  return top;
}

TEST_CASE("facts cost a few calls for each distinct node, however deep, wide or shared the tree") {
  Facts<Tree> facts;
  Height::calls = 0;
  CHECK(facts.of(Height(), tower(50'000, 2)) == 50'000);
  CHECK(Height::calls < 3 * 50'000);

  std::vector<Tree> towers(1000);
  std::ranges::generate(towers, [] { return tower(20); });
  Height::questions = 0;
  CHECK(facts.of(Height(), node('w', towers)) == 21);
  CHECK(Height::questions < 3 * 21'000);
}

TEST_CASE("a guard pays only for the nodes that steps have made") {
  const auto mark = hoist::rule<Tree>("mark", [](const Tree& tree) -> std::optional<Tree> {
    if (hoist::fact_of(Height(), tree).value_or(0) % 2 == 0) return std::nullopt;
    return node('h', tree->children);
  });
  Height::calls = 0;
  CHECK(core_test::show(hoist::try_all(mark)(tower(3))) == "h(g(h(a)))");
  CHECK(hoist::try_all(mark)(tower(2000)).changed());
  CHECK(Height::calls < 2 * 2000);
}

/// Two of these ask each other, through the run's store.
struct Alternate {
  using Value = int;
  const Alternate* other;
  int weight;

  std::optional<int> operator()(const Tree& tree, Facts<Tree>& /*facts*/) const {
    if (tree->head == 'x') throw std::runtime_error("x");
    if (tree->children.empty()) return 0;
    return weight + hoist::fact_of(*other, tree->children[0]).value_or(-1'000'000);
  }
};

TEST_CASE("analyses with state ask each other, and an exception or a stop leaves no wrong fact") {
  Alternate odd{nullptr, 1};
  const Alternate even{&odd, 100};
  odd.other = &even;
  const Tree deep = tower(2001);
  Facts<Tree> facts;
  std::optional<int> found;
  const auto ask = hoist::predicate<Tree>("ask", [&](const Tree& tree) {
    found = hoist::fact_of(odd, tree);
    return true;
  });
  CHECK_THROWS(static_cast<void>(hoist::run(ask, core_test::tree("g(g(x))"), {.state = {facts}})));
  CHECK(hoist::run(ask, deep, {.state = {facts}, .max_depth = 100}).stopped());
  CHECK_FALSE(found);
  CHECK(hoist::run(ask, deep, {.state = {facts}}));
  CHECK(found == 101'001);
}

struct Wrapped {
  using Value = Tree;
  std::optional<Tree> operator()(const Tree& tree, Facts<Tree>& /*facts*/) const { return node('w', {tree}); }
};

TEST_CASE("the store keeps the facts of live nodes, and lets go of dead programs") {
  Facts<Tree> facts;
  const Tree alive = tower(100);
  CHECK(facts.of(Height(), alive) == 100);
  for (int round = 0; round < 200; ++round) {
    const Tree passing = tower(100);
    REQUIRE(facts.of(Height(), passing) == 100);
    REQUIRE(facts.of(Wrapped(), passing));
  }
  CHECK(facts.size() < 5000);
  Height::calls = 0;
  CHECK(facts.of(Height(), alive) == 100);
  CHECK(Height::calls == 0);
}

TEST_CASE("invalidating a node recomputes only what came from it") {
  Net net{{{{}}, {{0}}, {{1}}, {{0}}, {{2, 3}}}};
  Facts<Member> facts;
  CHECK(facts.of(Height(), Member{&net, 4}) == 3);
  net.operands[2] = {{}};
  facts.invalidate({&net, 2});
  Height::calls = 0;
  CHECK(facts.of(Height(), Member{&net, 4}) == 2);
  CHECK(Height::calls == 2);
}

TEST_CASE("the facts of classes with cycles are those that plain iteration finds") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Net net;
    net.operands.resize(2 + random() % 60);
    for (auto& members : net.operands) {
      members.resize(1 + random() % 3);
      for (auto& operands : members) {
        operands.resize(random() % 12 == 0 ? 0 : 1 + random() % 2);
        std::ranges::generate(operands, [&] { return random() % net.operands.size(); });
      }
    }
    constexpr int none = 1000;
    std::vector<int> plain(net.operands.size(), none);
    for (std::size_t turn = 0; turn < plain.size() * plain.size(); ++turn) {
      for (const auto& operands : net.operands[turn % plain.size()]) {
        int height = 0;
        for (const std::size_t operand : operands) height = std::max(height, plain[operand] + 1);
        plain[turn % plain.size()] = std::min(plain[turn % plain.size()], height);
      }
    }
    Facts<Member> facts;
    for (std::size_t group = 0; group < plain.size(); ++group) {
      REQUIRE(facts.of(Height(), Member{&net, group}).value_or(none) == plain[group]);
    }
  }
}

TEST_CASE("sizes are exact however large") {
  const Tree huge = tower(100, 2);
  CHECK(hoist::fact_of(hoist::TreeSize(), huge) < hoist::fact_of(hoist::TreeSize(), node('g', {huge})));
  CHECK(hoist::fact_of(hoist::TreeSize(), tower(40, 2)) == hoist::TreeSize::Value{{0xFFFFFFFF, 0x1FF}});
}

}  // namespace
}  // namespace analysis_tests
