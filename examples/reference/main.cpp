// The examples of the C++ reference. Doxygen copies what stands between two marks into the page of that
// class. Each example says whether it came to the result that it shows.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <hoist/core/patterns.hpp>
#include <hoist/core/unique.hpp>
#include <hoist/embed.hpp>
#include <hoist/match/matcher.hpp>
#include <hoist/support/files.hpp>
#include <hoist/trace/player.hpp>

#include "report.hpp"

using hoist::Term;
using hoist::term::parse;

// clang-format off
//! [Adapt]
struct Node;
using Expr = std::shared_ptr<const Node>;

struct Number { BOOST_HANA_DEFINE_STRUCT(Number, (int, value)); };
struct Negate { BOOST_HANA_DEFINE_STRUCT(Negate, (Expr, operand)); };
struct Node : std::variant<Number, Negate> {};

template <>
struct hoist::Traversal<Expr> : hoist::Adapt<hoist::Variant<Expr>> {};

bool adapt_example() {
  using Tree = hoist::Traversal<Expr>;
  const Expr input = Tree::make(Negate{Tree::make(Number{2})});
  const Number* operand = Tree::get_if<Number>(Tree::child(input, 0));
  return operand != nullptr && operand->value == 2 && Tree::print(input) == "Negate(Number(2))";
}
//! [Adapt]
// clang-format on

//! [UniqueTree]
struct Block {
  std::vector<std::unique_ptr<Block>> parts;
};

template <>
struct hoist::Traversal<const Block*> : hoist::UniqueTree<Block> {
  static std::size_t arity(const Block* block) { return block->parts.size(); }
  static std::unique_ptr<Block>& slot(Block& block, std::size_t i) { return block.parts[i]; }
  static std::unique_ptr<Block> shell(const Block& block) {
    auto copy = std::make_unique<Block>();
    copy->parts.resize(block.parts.size());
    return copy;
  }
};

bool unique_tree_example() {
  const auto unwrap = hoist::rule<const Block*>("unwrap", [](const Block* block) {
    return block->parts.size() == 1 ? std::optional<const Block*>(block->parts[0].get()) : std::nullopt;
  });
  auto root = std::make_unique<Block>();
  const Block* inner = root->parts.emplace_back(std::make_unique<Block>()).get();
  return hoist::rewrite_in_place(hoist::norm(unwrap), root).changed() && root.get() == inner;
}
//! [UniqueTree]

namespace {

//! [rewrite]
bool rewrite_example() {
  using namespace hoist::patterns;
  const auto fold = rewrite<Expr>("fold", of<Negate>(of<Number>(a)), of<Number>(-a), a > 0);

  using Tree = hoist::Traversal<Expr>;
  const auto result = fold(Tree::make(Negate{Tree::make(Number{2})}));
  return result && Tree::print(*result) == "Number(-2)";
}
//! [rewrite]

//! [StrategyBase]
/// Applies a strategy only to terms of at most `limit` nodes.
struct IfSmall : hoist::StrategyBase<IfSmall, Term> {
  std::size_t limit;
  hoist::Strategy<Term> strategy;

  hoist::Outcome<Term> apply(const Term& node, hoist::Context& context) const {
    if (node.size() > limit) return hoist::Status::failed;
    return strategy.apply(node, context);
  }
  [[nodiscard]] hoist::Properties properties() const { return strategy.properties().at_any_depth(); }
  void describe(hoist::Description& out) const { out.call("ifSmall", limit, strategy); }
};

bool strategy_base_example() {
  const IfSmall if_small{{}, 2, hoist::id};
  return if_small(parse("f(x)")) && if_small(parse("f(x, y)")).failure().message() == "ifSmall(2, id) failed";
}
//! [StrategyBase]

//! [Term]
bool term_example() {
  const Term sum = Term::call("add", {Term::call("x"), Term::integer(1)});
  const Term changed = sum.with_child(1, Term::integer(2));  // `sum` stays as it is
  return sum == hoist::term::parse("x + 1") && sum[1].as_integer() == 1 &&
         hoist::term::print(changed) == "x + 2";
}
//! [Term]

//! [Rule]
bool rule_example() {
  const auto drop_zero = [](const Term& sum) -> std::optional<Term> {
    if (sum.arity() == 2 && sum[1] == Term::integer(0)) return sum[0];
    return std::nullopt;
  };
  // It has no effects, applies only to sums, and looks at a sum and its operands.
  const auto add_zero = hoist::rule<Term>("addZero", drop_zero).pure().on(Term::Symbol("add").id()).depth(2);

  const auto result = hoist::norm(add_zero)(parse("f(x + 0) + 0"));
  return result && *result == parse("f(x)");
}
//! [Rule]

//! [Strategy]
hoist::Strategy<Term> renaming(const char* from, const char* to) {
  return hoist::rule<Term>("rename", [old = Term::call(from), to](const Term& node) {
    return node == old ? std::optional(Term::call(to)) : std::nullopt;
  });
}

bool strategy_example() {
  const hoist::Strategy<Term> both = hoist::topdown(renaming("a", "x")) >> hoist::topdown(renaming("b", "y"));
  return *both(parse("f(a, b)")) == parse("f(x, y)") &&
         hoist::to_string(both) == "topdown(rename) ; topdown(rename)";
}
//! [Strategy]

//! [RewriteResult]
bool result_example() {
  const auto halve = hoist::rule<Term>("halve", [](const Term& n) -> hoist::RewriteResult<Term> {
    if (!n.is(Term::Kind::integer) || n.as_integer() % 2 != 0) return hoist::because("it is not even");
    return Term::integer(n.as_integer() / 2);
  });
  const hoist::RewriteResult<Term> success = halve(parse("6"));
  const hoist::RewriteResult<Term> failure = halve(parse("7"));
  const hoist::RewriteResult<Term> stop = hoist::run(hoist::repeat(halve), parse("64"), {.fuel = 2});
  return success && *success == parse("3") && failure.failure().message() == "halve failed: it is not even" &&
         stop.stopped() && stop.stop().message() == "out of fuel; rules firing: halve";
}
//! [RewriteResult]

//! [Context]
struct Holes {
  int filled = 0;
};

bool context_example() {
  // Gives each hole below the root a new name, and counts it.
  const auto fill = hoist::rule<Term>("fill", [](const Term& node, hoist::Context& context) {
    if (node != Term::call("hole") || context.depth() == 0) return std::optional<Term>();
    ++context.state<Holes>().filled;
    return std::optional(Term::call(context.fresh("t")));
  });

  Holes holes;
  const auto result = hoist::run(hoist::try_all(fill), parse("f(hole, g(hole))"), {.state = {holes}});
  return *result == parse("f(t_1, g(t_2))") && holes.filled == 2;
}
//! [Context]

//! [Limits]
bool limits_example() {
  const hoist::Name decrement("decrement");
  hoist::Limits limits({.fuel = 10});
  int counter = 1000;
  while (counter > 0 && limits.fire(decrement)) --counter;
  return counter == 990 && limits.why_stopped()->message() == "out of fuel; rules firing: decrement";
}
//! [Limits]

//! [Observer]
struct StepList : hoist::Observer<Term> {
  std::vector<std::string> lines;

  void on_step(const hoist::Step<Term>& step) override {
    lines.push_back(hoist::term::print(step.before) + " => " + hoist::term::print(step.after));
  }
};

bool observer_example() {
  hoist::pack::Library library;
  library.load_text("mine", "rule addZero: ?x + 0 => ?x");
  StepList steps;
  const auto result =
      hoist::run(library.strategy("norm(addZero)"), parse("f(x + 0)"), {.observers = {&steps}});
  return result && steps.lines == std::vector<std::string>{"x + 0 => x"};
}
//! [Observer]

//! [Facts]
struct Height {
  using Value = int;

  std::optional<int> operator()(const Term& node, hoist::Facts<Term>& facts) const {
    int height = 0;
    for (const Term& child : node.children()) {
      const std::optional<int> below = facts.of(*this, child);
      if (!below) return std::nullopt;
      height = std::max(height, *below + 1);
    }
    return height;
  }
};

bool facts_example() {
  const Term program = parse("f(g(x), y)");
  hoist::Facts<Term> facts;
  return facts.of(Height(), program) == 2 && facts.of(Height(), program[0]) == 1;  // the second is looked up
}
//! [Facts]

//! [Registry]
bool registry_example() {
  hoist::pack::Registry registry;
  registry.add_predicate("isShort", [](const Term& name) { return name.name().size() < 3; });
  registry.add_pack("loads", "rule inRegister: load(?x:symbol) => ?x where isShort(?x)");

  hoist::pack::Library library(registry);
  library.load("loads");
  return *library.strategy("norm(inRegister)")(parse("load(r1) + load(total)")) == parse("r1 + load(total)");
}
//! [Registry]

//! [Matcher]
bool matcher_example() {
  hoist::pack::Library library;
  library.load_text("mine", "rule pick: oneOf(?..., ?x:int, ?...) => ?x");
  const hoist::pack::Matcher matcher(library.rules_in("pick").front());

  std::vector<Term> found;
  matcher.for_each_match(parse("oneOf(1, a, 2)"), [&](const hoist::pack::Match& match) {
    found.push_back(match.bindings.at("x"));
    return true;
  });
  return found == std::vector{parse("1"), parse("2")};
}
//! [Matcher]

//! [Saturation]
bool saturation_example() {
  hoist::pack::Library library;
  library.load_text("mine", R"(
    rule swap: ?a + ?b => ?b + ?a
    rule cancel: (?a + ?b) - ?b => ?a
  )");
  const hoist::egraph::Saturation saturation(library.rules_in("rules"), {.iterations = 8});
  return *hoist::run(hoist::egraph::saturate(saturation), parse("(x + y) - x")) == parse("y");
}
//! [Saturation]

//! [Recorder]
bool recorder_example(const std::string& path) {
  hoist::pack::Library library;
  library.load_text("mine", "rule addZero: ?x + 0 => ?x");

  // With these options the trace carries the pack, so `hoist trace verify` needs no other file.
  hoist::trace::Recorder<Term> recorder(path, hoist::builtin::record_options(library, "norm(addZero)"));
  return hoist::run(library.strategy("norm(addZero)"), parse("f(x + 0, y + 0)"), {.observers = {&recorder}})
      .changed();
}
//! [Recorder]

//! [Player]
bool player_example(const std::string& path) {
  hoist::trace::Trace trace = hoist::trace::read(path);  // of the example of Recorder
  hoist::trace::Player player(trace);
  player.go_to(trace.after_step(1));
  return trace.nodes.print(player.program()) == "f(x, y + 0)";
}
//! [Player]

}  // namespace

int main() {
  const hoist::support::TemporaryDirectory folder;
  const std::string path = folder.file("run.jsonl");
  const std::vector<std::pair<const char*, bool>> outcomes = {{"Adapt", adapt_example()},
                                                              {"UniqueTree", unique_tree_example()},
                                                              {"rewrite", rewrite_example()},
                                                              {"StrategyBase", strategy_base_example()},
                                                              {"Term", term_example()},
                                                              {"Rule", rule_example()},
                                                              {"Strategy", strategy_example()},
                                                              {"RewriteResult", result_example()},
                                                              {"Context", context_example()},
                                                              {"Limits", limits_example()},
                                                              {"Observer", observer_example()},
                                                              {"Facts", facts_example()},
                                                              {"Registry", registry_example()},
                                                              {"Matcher", matcher_example()},
                                                              {"Saturation", saturation_example()},
                                                              {"Recorder", recorder_example(path)},
                                                              {"Player", player_example(path)}};
  return report_examples(outcomes);
}
