#include <map>
#include <random>
#include <set>

#include "explained.hpp"

namespace hoist::test {
namespace {

using Symbols = std::vector<std::pair<std::string, std::size_t>>;

Term random_term(std::mt19937& random, int depth, const Symbols& symbols, const std::vector<Term>& leaves) {
  if (depth == 0 || random() % 5 == 0) return leaves[random() % leaves.size()];
  const auto& [name, arity] = symbols[random() % symbols.size()];
  std::vector<Term> children;
  while (children.size() < arity) children.push_back(random_term(random, depth - 1, symbols, leaves));
  return Term::call(term::Symbol(name), children);
}

std::vector<Term> leaves_of(std::initializer_list<std::string_view> texts) {
  std::vector<Term> leaves;
  for (const std::string_view text : texts) leaves.push_back(term::parse_pattern(text));
  return leaves;
}

/// Congruence closure as it is defined: two terms are united if they have one symbol and equal children.
class PlainClosure {
 public:
  std::size_t add(const Term& term) {
    std::vector<std::size_t> children;
    for (const Term& child : term.children()) children.push_back(add(child));
    nodes_.emplace_back(term.head(), children);
    classes_.push_back(nodes_.size() - 1);
    return nodes_.size() - 1;
  }
  void unite(std::size_t left, std::size_t right) {
    std::ranges::replace(classes_, std::size_t{classes_[left]}, std::size_t{classes_[right]});
  }

  /// The numbers of nodes and of classes.
  std::pair<std::size_t, std::size_t> close() {
    for (;;) {
      std::map<Node, std::size_t> seen;
      const std::vector<std::size_t> before = classes_;
      for (std::size_t index = 0; index < nodes_.size(); ++index) {
        Node node = nodes_[index];
        for (std::size_t& child : node.second) child = classes_[child];
        unite(index, seen.try_emplace(node, index).first->second);
      }
      if (classes_ == before) return {seen.size(), std::set(classes_.begin(), classes_.end()).size()};
    }
  }

 private:
  using Node = std::pair<std::uint32_t, std::vector<std::size_t>>;
  std::vector<Node> nodes_;
  std::vector<std::size_t> classes_;
};

TEST_CASE("rebuilding is congruence closure") {
  std::mt19937 random(1);
  const Symbols symbols{{"f", 1}, {"g", 1}, {"h", 2}, {"k", 3}};
  const std::vector<Term> leaves = leaves_of({"a", "b", "c", "d"});
  for (int round = 0; round < 60; ++round) {
    PlainClosure closure;
    std::vector<Term> all;
    std::string pack;
    for (std::uint32_t rule = 0, count = 1 + random() % 5; rule < count; ++rule) {
      all.push_back(random_term(random, 2, symbols, leaves));
      all.push_back(random_term(random, 1, symbols, leaves));
      pack += "rule r" + std::to_string(rule) + ": " + term::print(all[all.size() - 2]) + " => " +
              term::print(all.back()) + "\n";
      closure.unite(closure.add(all[all.size() - 2]), closure.add(all.back()));
    }
    for (int more = 0; more < 8; ++more) all.push_back(random_term(random, 3, symbols, leaves));
    closure.add(Term::list(all));
    INFO(pack, term::print(Term::list(all)));
    const egraph::Report report = saturated(library_of(pack), "saturate(rules)", Term::list(all)).report;
    CHECK(std::pair(report.nodes, report.classes) == closure.close());
  }
}

TEST_CASE("the back ends, and matching only what is new, make the e-graph that the general matcher makes") {
  std::mt19937 random(2);
  const Symbols symbols{{"f", 1}, {"g", 2}, {"g", 2}, {"g", 2}, {"k", 3}};
  const std::vector<Term> leaves = leaves_of({"a", "b", "1"});
  const std::vector<Term> open_leaves = leaves_of({"1", "?x", "?x", "?y", "?y", "?z", "?z"});
  const std::vector<std::string> conditions{"",
                                            "",
                                            "",
                                            " where isInt(?x)",
                                            " where ?x != a",
                                            " where isAtom(?x)",
                                            " where height(?x) < 2",
                                            " where ?h:int = height(?x), ?h > 0",
                                            " where g(?, ?) = ?x",
                                            " where far(?x) == 1"};
  const std::string analyses = R"(
analysis height(f(?x)) = $(height(?x) + 1)
analysis height(g(?x, ?y)) = $(max(height(?x), height(?y)) + 1)
analysis height(?:symbol) = 0
merge height(?p, ?q) = $(min(?p, ?q))
analysis far(g(f(?x), ?)) = 1 where height(?x) == 0
)";
  std::size_t grown = 0;
  for (int round = 0; round < 50; ++round) {
    std::string pack = analyses;
    for (int rule = 0; rule < 5;) {
      const std::string left = term::print(random_term(random, 1 + rule % 2, symbols, open_leaves));
      std::string right = term::print(random_term(random, 2, symbols, open_leaves));
      if (random() % 6 == 0) right = "g(" + right + ", h{of: $(height(?x))})";
      const auto is_unbound = [&](const char* name) {
        return contains(right, name) && !contains(left, name);
      };
      if (!contains(left, "?x") || left == "?x" || is_unbound("?y") || is_unbound("?z")) continue;
      const bool has_pair = contains(left, "?y") && random() % 6 == 0;
      pack += "rule r" + std::to_string(rule++) + ": " + left + " => " + right +
              (has_pair ? " where ?x != ?y" : conditions[random() % conditions.size()]) + "\n";
    }
    const Term input =
        Term::list({random_term(random, 3, symbols, leaves), random_term(random, 3, symbols, leaves),
                    random_term(random, 3, symbols, leaves)});
    INFO(pack, term::print(input));
    const pack::Library library = library_of(pack);
    const auto sizes = [&](bool reference) {
      egraph::Log log;
      const egraph::Saturation saturation(library.rules_in("rules"),
                                          {.iterations = 3, .backoff = false, .reference = reference});
      std::vector<std::size_t> all{run(egraph::saturate(saturation), input, {.state = {log}})->size()};
      for (const egraph::Iteration& iteration : log.last.value().iterations)
        all.insert(all.end(), {iteration.nodes, iteration.classes});
      return all;
    };
    const std::vector<std::size_t> fast = sizes(false);
    CHECK(fast == sizes(true));
    CHECK(saturated(library, "saturate{iterations: 3, backoff: false}(rules)", input).term.size() ==
          fast.front());
    grown += fast.size() == 7 && fast[5] != fast[3] ? 1 : 0;
  }
  CHECK(grown > 15);
}

TEST_CASE("a join on a later child finds in a large class what the general matcher finds") {
  const pack::Library library = library_of(R"(
rule swap: ?a * ?b => ?b * ?a
rule regroup: ?a * (?b * ?c) => (?a * ?b) * ?c
rule factor: ?a * ?c + ?b * ?c => (?a + ?b) * ?c
)");
  const Term input = term::parse("a * (b * (c * (d * e))) + b * (c * (d * (f * g)))");
  const auto nodes = [&](bool reference) {
    egraph::Log log;
    const egraph::Saturation saturation(library.rules_in("rules"),
                                        {.backoff = false, .reference = reference});
    CHECK(run(egraph::saturate(saturation), input, {.state = {log}})->size() == 13);
    return log.last.value().nodes;
  };
  CHECK(nodes(false) == nodes(true));
}

std::uint64_t value_of(const Term& term, std::uint64_t seed) {
  if (term.is(term::Kind::integer)) return static_cast<std::uint64_t>(term.as_integer());
  if (term.arity() == 0) return seed * static_cast<std::uint64_t>(term.name().front()) + 12345;
  if (term.arity() == 1) return -value_of(term[0], seed);
  const std::uint64_t left = value_of(term[0], seed);
  const std::uint64_t right = value_of(term[1], seed);
  return term.name() == "add" ? left + right : term.name() == "sub" ? left - right : left * right;
}

TEST_CASE("every result has the input's value, is explained, and is the same each time") {
  const std::string ring = R"(
rule difference: ?a - ?b => ?a + neg(?b)
rule opposite: ?a + neg(?a) => 0
rule factor: ?a * ?b + ?a * ?c => ?a * (?b + ?c)
rule expand: ?a * (?b + ?c) => ?a * ?b + ?a * ?c
rule timesZero: ?_a * 0 => 0
rule twice: neg(neg(?a)) => ?a
rule foldSum: ?a:int + ?b:int => $(?a + ?b)
rule foldProduct: ?a:int * ?b:int => $(?a * ?b)
)";
  const pack::Library with_rules = library_of(ring + R"(
rule swapSum: ?a + ?b => ?b + ?a
rule swapProduct: ?a * ?b => ?b * ?a
rule regroup: ?a + (?b + ?c) => (?a + ?b) + ?c
rule plusZero: ?a + 0 => ?a
rule timesOne: ?a * 1 => ?a
)");
  const pack::Library with_laws = library_of("operator add: assoc comm\noperator mul: comm\n" + ring);
  std::mt19937 random(3);
  const Symbols symbols{{"add", 2}, {"add", 2}, {"sub", 2}, {"mul", 2}, {"neg", 1}};
  const std::vector<Term> leaves = leaves_of({"x", "x", "y", "0", "1", "2"});
  int smaller = 0;
  for (int round = 0; round < 45; ++round) {
    const Term input = random_term(random, 3, symbols, leaves);
    INFO(term::print(input));
    const std::string strategy = round % 5 == 0 ? "saturate{nodes: 150, iterations: 5, shared: true}(rules)"
                                                : "saturate{nodes: 150, iterations: 5}(rules)";
    const Saturated found = saturated(round % 3 == 0 ? with_laws : with_rules, strategy, input);
    REQUIRE(found.term);
    for (const std::uint64_t seed : {1, 77}) CHECK(value_of(found.term, seed) == value_of(input, seed));
    CHECK(found.steps.size() < 100);
    smaller += found.term.size() < input.size() ? 1 : 0;
  }
  CHECK(smaller > 20);
}

}  // namespace
}  // namespace hoist::test
