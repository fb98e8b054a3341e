#include <doctest/doctest.h>

#include <deque>
#include <random>

#include "hoist/match/detail/attempt.hpp"
#include "rules.hpp"

namespace hoist::test {
namespace {

/// Terms behind the interface of a user's program.
class TermSubject final : public pack::Subject {
 public:
  Node node_of(Term term) { return reinterpret_cast<Node>(&terms_.emplace_back(std::move(term))); }
  static const Term& term_at(Node node) {
    return *reinterpret_cast<const Term*>(node);
  }  // NOLINT(*-int-to-ptr)

  Term label(Node node) override {
    const Term& term = term_at(node);
    return term.is(term::Kind::call) ? Term::call(term.symbol()) : term;
  }
  Term attribute(Node node, term::Symbol name) override { return term_at(node).attribute(name); }
  std::vector<Term> attributes(Node node) override {
    return {term_at(node).attributes().begin(), term_at(node).attributes().end()};
  }
  std::size_t arity(Node node) override { return term_at(node).arity(); }
  Node child(Node node, std::size_t index) override { return reinterpret_cast<Node>(&term_at(node)[index]); }
  bool equal(Node left, Node right) override { return term_at(left) == term_at(right); }
  std::optional<Node> make(const Term& label, std::span<const Node> children) override {
    std::vector<Term> parts;
    for (const Node child : children) parts.push_back(term_at(child));
    if (!label.is(term::Kind::call)) return node_of(label);
    return node_of(Term::call(label.symbol(), parts).with_attributes(label.attributes()));
  }
  Node rebuild(Node like, std::span<const Node> children) override {
    return make(term_at(like), children).value_or(like);
  }

 private:
  std::deque<Term> terms_;
};

std::string random_subject(std::mt19937& random, int depth) {
  if (depth == 0 || random() % 5 == 0)
    return std::array{"a", "b", "0", "2", "3", "9223372036854775807"}[random() % 6];
  std::string text = std::array{"p", "p", "p{w: 2}", "s", "s{w: 3}", "s{w: 2}"}[random() % 6];
  text += '(' + random_subject(random, depth - 1);
  return text + ", " + random_subject(random, depth - 1) + ')';
}

TEST_CASE("a rule that is matched directly on a subject gives what the general matcher gives") {
  const std::vector<RuleText> texts{{"p(?x, 0)", "?x"},
                                    {"p(?x, ?y)", "s(?y, ?x)"},
                                    {"s(?x, ?x)", "0"},
                                    {"s(p(?x, ?y), ?y)", "?x"},
                                    {"p(p(?x, ?a:int), ?b:int)", "p(?x, $(?a + ?b))"},
                                    {"p(?x, ?c:int)", "s(?x, $(log2(?c)))"},
                                    {"s(?a:int, ?b:int)", "$(?a / ?b)"},
                                    {"s(?a, ?b)", "$(?a * ?b)"},
                                    {"s{w: ?w}(?x, ?c:int)", "p(?w, ?x)", {"?c < ?w"}},
                                    {"s{w: ?w}(?m @ p{w: ?w}(?, ?), ?)", "?m"},
                                    {"p(s{w: 3}(?x, ?), ?y)", "?y", {"?x != ?y"}},
                                    {"s{w: ?w}(?w, ?x)", "?x"},
                                    {"p((a | 2), ?x)", "?x"}};
  std::mt19937 random(17);
  std::vector<Term> subjects{term::parse("s(s(p(a, b), 2), s(p(b, a), 2))"),
                             term::parse("s(p(a, p(a, b)), p(b, a))"), term::parse("s(p(a, b), b)"),
                             term::parse("s(a, a)"), term::parse("p(p(a, 2), 3)")};
  for (int round = 0; round < 300; ++round)
    subjects.push_back(term::parse(random_subject(random, 1 + round % 3)));
  for (const int laws : {0, 1, 2}) {
    for (const RuleText& text : texts) {
      auto rule = std::make_shared<pack::Rule>(*make_entries({text}, {}).front().rule);
      if (laws != 0) rule->laws = {{term::Symbol("p"), laws == 2, true, {}}};
      const pack::RuleSet rules({{rule}});
      const pack::matching::CompiledRule reference(*rule);
      int applied = 0;
      for (const Term& term : subjects) {
        TermSubject subject;
        const pack::Subject::Node root = subject.node_of(term);
        const auto found = rules.apply(subject, root);
        const auto expected = pack::matching::apply(reference, subject, root);
        applied += found ? 1 : 0;
        if (found && expected ? subject.equal(found->result, *expected) : !found && !expected) continue;
        FAIL_CHECK(text.left, " on ", term::print(term), " with laws ", laws);
      }
      CAPTURE(text.left);
      CHECK(applied > 0);
    }
  }
}

}  // namespace
}  // namespace hoist::test
