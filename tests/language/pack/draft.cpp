#include "hoist/pack/draft.hpp"

#include <doctest/doctest.h>

#include <vector>

#include "helpers.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::test {
namespace {

constexpr std::string_view every_declaration = R"(import helpers
operator +, join: assoc unit(zero(1))
rule r(n, m): f(?x, [?ys...]) => fun (v : [4]f32) => ?x |> g(n, -v) where ?z = h(?x), ?z > m
strategy s(t) = t ; helpers.other <+ r(1 + 2, k)
native rule outside(a)
test s(id): let y = 1 in (y + 2) * 3 => "text"
meaning twice(?a) = ?a + ?a
sample ?p, ?q: [a, b(?p)]
)";

pack::Draft draft_of(std::string_view text) {
  return pack::read_draft("no/such/p.hoist", {{"no/such/p.hoist", std::string(text)},
                                              {"no/such/helpers.hoist", "rule other: a => b"}});
}

std::string errors_in(const pack::Draft& draft) {
  std::string text;
  for (const support::Diagnostic& one : draft.diagnostics) text.append(one.place.text()).append("|");
  return text;
}

/// The text at the place of each subterm, in preorder.
std::string written(const pack::Pack& pack, const Term& whole) {
  std::string text;
  term::for_each_subterm(whole, [&](const Term& part, std::uint32_t) {
    text.append(pack.place_of(part).text()).append("|");
    return true;
  });
  return text;
}

}  // namespace

TEST_CASE("every subterm and name of a pack has its place") {
  const pack::Draft draft = draft_of(every_declaration);
  CHECK_EQ(errors_in(draft), "outside|");
  const pack::Pack& pack = *draft.pack;
  CHECK_EQ(pack.imports.at(0).place.text(), "helpers");
  CHECK_EQ(pack.law_places.at(1).text(), "join");
  CHECK_EQ(written(pack, pack.laws.at(0).unit), "zero(1)|1|");

  const pack::Definition& rule = pack.definitions.at(0);
  CHECK_EQ(rule.parameter_places.at(1).to_string(), "no/such/p.hoist:3:11");
  CHECK_EQ(written(pack, rule.left), "f(?x, [?ys...])|?x|[?ys...]|?ys...|");
  CHECK_EQ(written(pack, rule.right[0]), "?x |> g(n, -v)|n|-v|v|?x|");
  CHECK_EQ(written(pack, rule.right.parameter_type()), "[4]f32|4|f32|");
  CHECK_EQ(written(pack, rule.conditions.at(0).pattern), "?z|");
  CHECK_EQ(written(pack, rule.conditions.at(1).value), "?z > m|?z|m|");

  const pack::Expression& body = pack.definitions.at(1).body;
  const pack::Expression& qualified = body.operands.at(0).operands.at(1);
  CHECK_EQ(qualified.qualifier_place.text(), "helpers");
  CHECK_EQ(qualified.name_place.text(), "other");
  CHECK_EQ(written(pack, body.operands.at(1).operands.at(0).term), "1 + 2|1|2|");

  CHECK_EQ(written(pack, pack.tests.at(0).input), "let y = 1 in (y + 2) * 3|1|(y + 2) * 3|y + 2|y|2|3|");
  CHECK_EQ(written(pack, pack.tests.at(0).expected), "\"text\"|");
  CHECK_EQ(pack.place_of(pack.meanings.at(0).right[1]).column(), 26U);
  CHECK_EQ(pack.samples.at(0).variable_places.at(1).text(), "?q");
  CHECK_EQ(written(pack, pack.samples.at(0).choices), "[a, b(?p)]|a|b(?p)|?p|");
  CHECK(pack.place_of(term::parse("zero(1)")).source == nullptr);
}

TEST_CASE("a loaded rule knows the places of its subterms") {
  const pack::Library library = library_of("rule r(n): f(?x) => g(n, h(?x))");
  const auto rule = library.rules_in("r(1)").at(0);
  CHECK_EQ(rule->place_of(rule->right[1], rule->place).text(), "h(?x)");
  CHECK_EQ(rule->place_of(rule->right[0], rule->place).text(), "r");
}

TEST_CASE("an error points at its subterm") {
  CHECK(contains(errors_of("rule r: f(?x) => ?x where ?y = g(?y)"), "1:34: this condition uses '?y'"));
  CHECK(contains(errors_of("meaning f(?x, ?y, ?x) = 1"), "1:19: a meaning is given"));
  CHECK_EQ(errors_in(draft_of("rule r: a => f(fun x => g(x, $0))\nstrategy s = r(1 + $3)")), "$0|$3|");
  CHECK_EQ(errors_in(draft_of("import helpers\nstrategy s = helpers.otter ; helper.other(id)")),
           "otter|helper|");
}

TEST_CASE("a pack with errors gives all that could be read") {
  const pack::Draft draft = draft_of(
      "## Half done.\nrule half(n): f(?x) => g(,\n"
      "strategy s = half ; norm(good <+ )\n"
      "rule good: a => ?y\n"
      "rule good: b => c\n"
      "strategy t = s(1, 2) ; unknown\n"
      "test good: a =>\n"
      "test t: a fails\n");
  CHECK_EQ(errors_in(draft), ",|)|?y|good|unknown|=>|");
  const std::vector<pack::Definition>& definitions = draft.pack->definitions;
  REQUIRE_EQ(definitions.size(), 5U);
  CHECK(definitions[0].broken);
  CHECK_EQ(definitions[0].extent.text(), "rule half(n): f(?x) => g(,");
  CHECK_EQ(written(*draft.pack, definitions[0].left), "f(?x)|?x|");
  CHECK_FALSE(static_cast<bool>(definitions[0].right));
  CHECK_EQ(definitions[1].body.operands.at(1).operands.at(0).operands.at(0).name_place.text(), "good");
  CHECK_FALSE(definitions[2].broken);
  REQUIRE_EQ(draft.pack->tests.size(), 2U);
  CHECK(draft.pack->tests[0].broken);
  CHECK_EQ(draft.pack->tests[0].strategy.name, "good");
  CHECK(draft.library.packs().empty());
}

TEST_CASE("a pack can be read at every keystroke") {
  for (std::size_t cut = 0; cut < every_declaration.size(); ++cut) {
    const std::string typed(every_declaration.substr(0, cut));
    for (const std::string& text : {typed, typed + std::string(every_declaration.substr(cut + 1))}) {
      CAPTURE(text);
      const pack::Draft draft = draft_of(text);
      REQUIRE(draft.pack != nullptr);
      for (const pack::Definition& one : draft.pack->definitions) {
        CHECK(contains(one.extent.text(), one.name));
        CHECK((!one.broken || !draft.diagnostics.empty()));
      }
    }
  }
}

TEST_CASE("unsaved text takes the place of a file, and other imports come from the disk") {
  const TemporaryDirectory folder;
  folder.write("saved.hoist", "rule first: a => b");
  folder.write("edited.hoist", "rule second: b => old");
  const std::string path = folder.write("main.hoist", "nonsense");
  const pack::Draft draft =
      pack::read_draft(path, {{path, "import saved, edited\r\nstrategy s = first ; second\r\n"},
                              {folder.file("./edited.hoist"), "rule second: b => fresh"}});
  CHECK_EQ(errors_in(draft), "");
  CHECK_EQ(rewritten(draft.library, "s", "a"), "fresh");

  const pack::Draft absent = pack::read_draft(folder.file("absent.hoist"), {});
  CHECK(absent.pack == nullptr);
  CHECK_EQ(absent.diagnostics.size(), 1U);
}

}  // namespace hoist::test
