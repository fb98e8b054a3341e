#include <algorithm>

#include "hoist/pack/detail/words.hpp"
#include "hoist/term/binders.hpp"
#include "hoist/term/printer.hpp"
#include "lint.hpp"

namespace hoist::pack::detail {
namespace {

bool is_underscore(const Term& node) { return node.is_symbol() && node.name() == "_"; }

/// A test shows that the pack's programs really have such a symbol.
bool tests_have_underscore(const Pack& pack) {
  bool found = false;
  for (const Test& test : pack.tests) {
    term::for_each_part(test.input,
                        [&](const Term& node, std::uint32_t) { return !(found |= is_underscore(node)); });
  }
  return found;
}

/// The occurrences of `?_` in one way of matching: of alternatives, only the first counts.
void find_underscore_variables(const Term& pattern, std::vector<Term>& found) {
  term::for_each_part(pattern, [&](const Term& node, std::uint32_t) {
    if (node.is(term::Form::either)) find_underscore_variables(node[0], found);
    if ((node.is(term::Kind::meta) || node.is(term::Kind::meta_run)) && node.name() == "_")
      found.push_back(node);
    return !node.is(term::Form::either);
  });
}

void lint_wildcards(Inspection& inspection, const Body& body, bool underscore_is_a_symbol) {
  const Pack& pack = inspection.pack;
  std::vector<Term> variables;
  for (const Term& pattern : patterns_of(body)) {
    find_underscore_variables(pattern, variables);
    term::for_each_part(pattern, [&](const Term& node, std::uint32_t) {
      if (is_underscore(node) && !underscore_is_a_symbol) {
        inspection.warn("not-a-wildcard", pack.place_of(node), "'_' is a symbol, and matches only itself",
                        "write '?' for any term");
      }
      if (node.is(term::Form::alias) && node[1].is(term::Kind::meta) && node[1].arity() == 0 &&
          !node[1].has_attributes()) {
        inspection.warn("narrow-alias", pack.place_of(node),
                        "'" + term::print(node[0]) + "' names only '" + term::print(node[1]) + "'",
                        "put the whole pattern in brackets: " + term::print(node[0]) + " @ (...)");
      }
      return true;
    });
  }
  if (variables.size() < 2) return;
  inspection.warn("not-a-wildcard", place_of_name(pack, variables[1]),
                  "'?_' is a variable like any other, so its occurrences must be equal",
                  variables[1].is(term::Kind::meta) ? "write '?' for any term" : "write '?...' for any terms",
                  {{place_of_name(pack, variables[0]), "it first occurs here"}});
}

/// Reports the first such call of a declaration.
void lint_law_arity(Inspection& inspection, const std::vector<Term>& terms) {
  const Pack& pack = inspection.pack;
  bool reported = false;
  const auto visit = [&](const Term& node, std::uint32_t) {
    if (reported || node.is(term::Form::computed)) return false;
    const auto runs = std::ranges::count(node.children(), term::Kind::meta_run, &Term::kind);
    const std::size_t fixed = node.arity() - static_cast<std::size_t>(runs);
    if (!node.is(term::Kind::call) || fixed <= 2) return true;
    const auto laws = std::ranges::find(pack.laws, node.symbol(), &Laws::symbol);
    if (laws == pack.laws.end()) return true;
    const std::string name(node.name());
    inspection.warn(
        "law-arity", place_of_name(pack, node),
        "the laws of '" + name + "' apply to calls with two arguments, and this one has " +
            (runs == 0 ? "" : "at least ") + std::to_string(fixed),
        laws->associative
            ? "nest it: " + name + "(" + name + "(a, b), c)"
            : "write each order as an alternative: (" + name + "(?a, ?b, ?c) | " + name + "(?b, ?a, ?c))",
        {{pack.law_places[static_cast<std::size_t>(laws - pack.laws.begin())], "they are declared here"}});
    reported = true;
    return false;
  };
  for (const Term& whole : terms) term::for_each_subterm(whole, visit);
}

}  // namespace

void lint_patterns(Inspection& inspection) {
  const bool underscore_is_a_symbol = tests_have_underscore(inspection.pack);
  for (const Body& body : bodies_of(inspection.pack)) {
    lint_wildcards(inspection, body, underscore_is_a_symbol);
    if (!inspection.pack.laws.empty()) lint_law_arity(inspection, terms_of(body));
  }
}

}  // namespace hoist::pack::detail
