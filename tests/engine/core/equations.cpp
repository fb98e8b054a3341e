// Holds every combinator to its equation, on random strategies and terms.

#include <doctest/doctest.h>

#include <functional>
#include <random>

#include "tree.hpp"

namespace core_test {
namespace {

// The reference: the equations, word for word, with no part of the library.

struct Plain {
  Tree term;  // null: failed
  bool changed = false;
};
using Equation = std::function<Plain(const Tree&)>;

int plain_budget = 0;  // when it runs out, everything fails and the trial is dropped
std::string plain_scope;
std::vector<Tree> plain_ancestors;

Plain plain_id(const Tree& term) { return {term}; }

Equation plain_seq(const Equation& a, const Equation& b) {
  return [=](const Tree& term) {
    const Plain first = a(term);
    if (!first.term) return Plain{};
    const Plain second = b(first.term);
    return Plain{second.term, first.changed || second.changed};
  };
}

Equation plain_choice(const Equation& a, const Equation& b) {
  return [=](const Tree& term) {
    const Plain first = a(term);
    return first.term ? first : b(term);
  };
}

Equation plain_try(const Equation& s) { return plain_choice(s, plain_id); }

enum class Children { one, some, all, second };

Equation plain_children(Children which, const Equation& s) {
  return [=](const Tree& term) {
    std::vector<Tree> children = term->children;
    bool any = which == Children::all;
    bool changed = false;
    for (std::size_t i = 0; i < children.size() && !(which == Children::one && any); ++i) {
      if (which == Children::second && i != 1) continue;
      hoist::Traversal<Tree>::enter(term, i, plain_scope);
      plain_ancestors.push_back(term);
      const Plain result = s(children[i]);
      plain_ancestors.pop_back();
      hoist::Traversal<Tree>::leave(term, i, plain_scope);
      if (!result.term && which == Children::all) return Plain{};
      if (!result.term) continue;
      children[i] = result.term;
      any = true;
      changed = changed || result.changed;
    }
    return any ? Plain{changed ? node(term->head, children) : term, changed} : Plain{};
  };
}

Equation plain_fix(const std::function<Equation(const Equation&)>& define) {
  return [=](const Tree& term) {
    static int depth = 0;
    if (depth > 60) plain_budget = 0;
    if (--plain_budget <= 0) return Plain{};
    ++depth;
    Plain result = define(plain_fix(define))(term);
    --depth;
    return result;
  };
}

/// `try(s ; next)`, but for ending where `s` changes nothing.
Equation plain_again(const Equation& s, const Equation& next) {
  return [=](const Tree& term) {
    const Plain first = s(term);
    return first.term && first.changed ? Plain{plain_try(next)(first.term).term, true} : Plain{term};
  };
}

Equation plain_repeat(const Equation& s) {
  return plain_fix([=](const Equation& self) { return plain_again(s, self); });
}

Equation plain_outermost(Children which, const Equation& s) {
  return plain_fix([=](const Equation& self) { return plain_choice(s, plain_children(which, self)); });
}

Equation plain_deepest(Children which, const Equation& s) {
  return plain_fix([=](const Equation& self) { return plain_choice(plain_children(which, self), s); });
}

Equation plain_downup(const Equation& down, const Equation& up) {
  return plain_fix([=](const Equation& self) {
    return plain_seq(down, plain_seq(plain_children(Children::all, self), up));
  });
}

Equation plain_test(const Equation& s, const Equation& then, const Equation& otherwise) {
  return [=](const Tree& term) { return s(term).term ? then(term) : otherwise(term); };
}

Plain plain_fail(const Tree& /*term*/) { return {}; }

std::size_t size_up_to_a_limit(const Tree& term, std::size_t size = 0) {
  for (const Tree& child : term->children) {
    if (size < 3000) size = size_up_to_a_limit(child, size);
  }
  return size + 1;
}

struct Both {
  Strategy fast;
  Equation plain;
};

class Generator {
 public:
  explicit Generator(unsigned seed)
      : random_(seed), declares_(seed % 4 != 0), reads_context_(seed % 3 == 0) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  /// Now and then it uses a subterm twice.
  Tree term(int depth) {
    if (!made_.empty() && below(5) == 0) return made_[below(made_.size())];
    const std::size_t arity = depth == 0 ? 0 : std::array<std::size_t, 8>{0, 1, 1, 2, 2, 2, 2, 5}[below(8)];
    std::vector<Tree> children;
    while (children.size() < arity) children.push_back(term(depth - 1));
    const std::string_view heads = arity == 0 ? "abc" : arity == 1 ? "gh" : arity == 2 ? "ffL" : "w";
    Tree made = node(heads[below(heads.size())], std::move(children));
    if (below(3) == 0) made_.push_back(made);
    return made;
  }
  void forget_terms() { made_.clear(); }

  Both rules() {
    Both all = rule();
    for (std::size_t more = below(5); more > 0; --more) {
      const Both next = rule();
      all = {all.fast | next.fast, plain_choice(all.plain, next.plain)};
    }
    return all;
  }

  static constexpr std::size_t combinators = 27;

  Both strategy(int depth) {
    if (depth == 0 || below(3) == 0) return rules();
    return combine(below(combinators), depth);
  }

  Both combine(std::size_t which, int depth) {
    const auto [s, p] = strategy(depth - 1);
    const auto [t, q] = strategy(depth - 1);
    const Equation tried = plain_try(p);
    switch (which) {
      case 0:
        return {s >> t, plain_seq(p, q)};
      case 1:
        return {s | t, plain_choice(p, q)};
      case 2:
        return {hoist::try_(s), tried};
      case 3:
        return {hoist::repeat(s), plain_repeat(p)};
      case 4:
        return {hoist::one(s), plain_children(Children::one, p)};
      case 5:
        return {hoist::all(s), plain_children(Children::all, p)};
      case 6:
        return {hoist::some(s), plain_children(Children::some, p)};
      case 7:
        return {hoist::child(1, s), plain_children(Children::second, p)};
      case 8:
        return {hoist::topdown(s), plain_outermost(Children::one, p)};
      case 9:
        return {hoist::stoptd(s), plain_outermost(Children::all, p)};
      case 10:
        return {hoist::sometd(s), plain_outermost(Children::some, p)};
      case 11:
        return {hoist::bottomup(s), plain_deepest(Children::one, p)};
      case 12:
        return {hoist::somebu(s), plain_deepest(Children::some, p)};
      case 13:
        return {hoist::alltd(unless_wide(s)), plain_downup(plain_unless_wide(p), plain_id)};
      case 14:
        return {hoist::allbu(unless_wide(s)), plain_downup(plain_id, plain_unless_wide(p))};
      case 15:
        return {hoist::try_all(s), plain_downup(plain_id, tried)};
      case 16:
        return {hoist::downup(unless_wide(s), unless_wide(t)),
                plain_downup(plain_unless_wide(p), plain_unless_wide(q))};
      case 17:
        return {hoist::norm(s), plain_repeat(plain_outermost(Children::one, p))};
      case 18:
        return {hoist::innermost(s), plain_innermost(p)};
      case 19:
        return {hoist::not_(s), plain_test(p, plain_fail, plain_id)};
      case 20:
        return {hoist::probe(s), plain_test(p, plain_id, plain_fail)};
      case 21:
        return {hoist::if_then_else(s, t, hoist::id), plain_test(p, q, plain_id)};
      case 22:
        return {hoist::repeat_n(2, s), plain_seq(p, p)};
      case 23:
        return {hoist::contains(s), plain_test(plain_outermost(Children::one, p), plain_id, plain_fail)};
      case 24:
        return {everywhere(s), plain_downup(tried, plain_id)};
      case 25:
        return {smallest(s, t), plain_smallest(p, q)};
      default:
        return {by_hand(s, t), plain_choice(plain_seq(p, q), p)};
    }
  }

 private:
  static bool is_wide(const Tree& term) { return term->head == 'w'; }
  static Strategy unless_wide(const Strategy& s) {
    return s | hoist::not_(hoist::predicate<Tree>("wide", is_wide).pure());
  }
  static Equation plain_unless_wide(const Equation& p) {
    return plain_choice(p, [](const Tree& term) { return is_wide(term) ? Plain{} : Plain{term}; });
  }
  static Equation plain_innermost(const Equation& p) {
    return plain_fix([=](const Equation& self) { return plain_downup(plain_id, plain_again(p, self)); });
  }
  static Strategy everywhere(const Strategy& s) {
    return hoist::fix([=](auto self) { return hoist::try_(s) >> hoist::all(self); });
  }
  static Strategy smallest(const Strategy& s, const Strategy& t) {
    return hoist::best([](const Tree& term) { return size_up_to_a_limit(term); }, s, t);
  }
  static Equation plain_smallest(const Equation& p, const Equation& q) {
    return [=](const Tree& term) {
      const Plain a = p(term);
      const Plain b = q(term);
      return !a.term || (b.term && size_up_to_a_limit(b.term) < size_up_to_a_limit(a.term)) ? b : a;
    };
  }
  static Strategy by_hand(const Strategy& s, const Strategy& t) {
    return [=](const Tree& term) {
      Result first = s(term);
      if (!first) return first;
      Result second = t(*first);
      return second.changed() || second.stopped() ? second : first;
    };
  }

  Both rule() {
    if (reads_context_ && below(3) == 0) return below(2) == 0 ? scope_rule() : parent_rule();
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 16> table{
        {{"a", "b"},
         {"b", "c"},
         {"c", "g(b)"},
         {"g(X)", "X"},
         {"g(h(X))", "h(g(X))"},
         {"h(b)", "a"},
         {"f(X,b)", "X"},
         {"f(c,X)", "h(X)"},
         {"f(f(X,Y),Z)", "f(X,f(Y,Z))"},
         {"h(f(X,Y))", "f(h(X),h(Y))"},
         {"f(g(b),X)", "L(X,X)"},
         {"L(X,Y)", "f(Y,X)"},
         {"g(f(b,X))", "c"},
         {"h(h(c))", "b"},
         {"L(h(f(X,c)),Y)", "X"},
         {"f(X,X)", "g(X)"}}};
    const auto [left, right] = table[below(table.size())];
    const Pattern pattern(left, right);
    const Equation plain = [=](const Tree& term) { return Plain{pattern(term).value_or(nullptr), true}; };
    if (!declares_) return {plain_rule(left, left, right), plain};
    if (left == "f(X,X)") return {hoist::rule<Tree>(left, pattern).pure().on('f'), plain};
    return {pure_rule(left, left, right), plain};
  }
  static Both scope_rule() {
    const auto rewrite = [](const Tree& term, hoist::Context& context) -> std::optional<Tree> {
      if (!term->children.empty() || context.scope<Tree>().find(term->head) == std::string::npos) return {};
      return node('v');
    };
    return {hoist::rule<Tree>("bound", rewrite).pure(), [](const Tree& term) {
              const bool bound = term->children.empty() && plain_scope.find(term->head) != std::string::npos;
              return bound ? Plain{node('v'), true} : Plain{};
            }};
  }
  static Both parent_rule() {
    const auto rewrite = [](const Tree& term, hoist::Context& context) -> std::optional<Tree> {
      if (term->head != 'a' || context.depth() == 0 ||
          (*context.parent<Tree>())->children.back()->head != 'c')
        return {};
      return node('p');
    };
    return {hoist::rule<Tree>("beside", rewrite).pure(), [](const Tree& term) {
              const bool beside = term->head == 'a' && !plain_ancestors.empty() &&
                                  plain_ancestors.back()->children.back()->head == 'c';
              return beside ? Plain{node('p'), true} : Plain{};
            }};
  }

  std::mt19937 random_;
  bool declares_;
  bool reads_context_;
  std::vector<Tree> made_;
};

/// False if the equation does not end soon.
bool agrees(const Both& both, const Tree& input) {
  plain_budget = 1500;
  const Plain expected = both.plain(input);
  if (plain_budget <= 0 || (expected.term && size_up_to_a_limit(expected.term) >= 3000)) return false;
  INFO(hoist::to_string(both.fast), " on ", show(input));
  const std::string text = expected.term ? show(expected.term) : "failed";

  const Result unwatched = both.fast(input);
  REQUIRE(show(unwatched) == text);
  if (unwatched) REQUIRE(unwatched.changed() == expected.changed);

  Mirror mirror;
  REQUIRE(show(hoist::run(both.fast, input, {.observers = {&mirror}})) == text);
  INFO(mirror.log);
  REQUIRE(mirror.consistent);
  REQUIRE(show(mirror.history.back()) == (expected.term ? text : show(input)));

  // A low depth limit makes the traversals use their heap stacks from the start.
  REQUIRE(show(hoist::run(both.fast, input, {.max_depth = 1000})) == text);
  return true;
}

void check_combinator(std::size_t which, int depth, unsigned trials) {
  unsigned compared = 0;
  for (unsigned trial = 0; trial < trials; ++trial) {
    Generator generator(static_cast<unsigned>(which) * 100'003 + trial);
    const Both both = generator.combine(which, depth);
    const Tree input = generator.term(4);
    generator.forget_terms();
    compared += agrees(both, input) ? 1 : 0;
  }
  CHECK(compared > trials / 2);
}

TEST_CASE("each combinator gives what its equation gives, and observers can replay it") {
  for (std::size_t which = 0; which < Generator::combinators; ++which) check_combinator(which, 3, 60);
}

TEST_CASE("norm and innermost over plain rule sets give what their equations give") {
  check_combinator(17, 1, 700);
  check_combinator(18, 1, 300);
}

TEST_CASE("the laws of seq and choice") {
  using hoist::fail;
  using hoist::id;
  for (unsigned seed = 0; seed < 150; ++seed) {
    Generator generator(seed);
    const Strategy a = hoist::topdown(generator.rules().fast);
    const Strategy b = hoist::bottomup(generator.rules().fast);
    const Strategy c = hoist::some(generator.rules().fast);
    const Tree input = generator.term(3);
    const auto same = [&](const Strategy& left, const Strategy& right) {
      return show(left(input)) == show(right(input)) && left(input).status() == right(input).status();
    };
    CHECK(same((a >> b) >> c, a >> (b >> c)));
    CHECK(same((a | b) | c, a | (b | c)));
    CHECK(same(id >> a, a));
    CHECK(same(a >> id, a));
    CHECK(same(fail >> a, fail));
    CHECK(same(a >> fail, fail));
    CHECK(same(fail | a, a));
    CHECK(same(a | fail, a));
    CHECK(same(id | a, id));
    CHECK(same(a | a, a));
    CHECK(same(a >> (b | c), (a >> b) | (a >> c)));
  }
}

}  // namespace
}  // namespace core_test
