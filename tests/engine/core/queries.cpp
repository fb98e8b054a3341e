#include "hoist/core/queries.hpp"

#include <doctest/doctest.h>

#include <range/v3/view/take.hpp>

#include "tree.hpp"

namespace core_test {
namespace {

TEST_CASE("collect is a lazy view, parents first") {
  const Tree root = tree("f(g(a),w(b,g(c),a))");
  std::string seen;
  for (const Tree& each : hoist::subterms(root)) seen += each->head;
  CHECK(seen == "fgawbgca");

  int asked = 0;
  const auto leaf_letter = [&](const Tree& term) {
    ++asked;
    return term->children.empty() ? std::optional(term->head) : std::nullopt;
  };
  seen.clear();
  for (const char letter : hoist::collect(root, leaf_letter) | ranges::views::take(1)) seen += letter;
  CHECK(seen == "a");
  CHECK(asked <= 5);

  seen.clear();
  for (const Tree& each : hoist::collect(root, pure_rule("unwrap", "g(X)", "X"))) seen += each->head;
  CHECK(seen == "ac");
}

TEST_CASE("fold goes children first, once through a shared subterm, at any depth") {
  const auto size = [](const Tree& /*term*/, std::span<const std::uint64_t> below) {
    std::uint64_t total = 1;
    for (const std::uint64_t each : below) total += each;
    return total;
  };
  std::string seen;
  for (const auto& each : hoist::folds<std::uint64_t>(tree("f(g(a),b)"), size)) {
    seen += each.node->head + std::to_string(each.value);
  }
  CHECK(seen == "a1g2b1f4");

  Tree term = tree("a");
  for (int i = 0; i < 60; ++i) term = node('f', {term, term});
  for (int i = 0; i < 30'000; ++i) term = node('g', {term});
  CHECK(hoist::fold<std::uint64_t>(term, size) == (std::uint64_t{1} << 61U) - 1 + 30'000);
}

}  // namespace
}  // namespace core_test
