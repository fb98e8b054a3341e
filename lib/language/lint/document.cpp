#include "hoist/lint/document.hpp"

#include <unordered_map>
#include <vector>

#include "hoist/pack/detail/words.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack {
namespace {

std::string fenced(const std::string& code) {
  std::string fence = "```";
  while (code.find(fence) != std::string::npos) fence += '`';
  return fence + "hoist\n" + code + fence + "\n\n";
}

std::string laws_text(const Laws& laws) {
  std::string text = "operator " + term::print(Term::call(laws.symbol)) + ":";
  if (laws.associative) text += " assoc";
  if (laws.commutative) text += " comm";
  if (laws.unit) text += " unit(" + term::print(laws.unit) + ")";
  return text + "\n";
}

using DefinitionsByName = std::unordered_map<std::string_view, const Definition*>;

/// A test illustrates the last of the pack's definitions that its strategy names and that precedes it, or
/// else the first that it names.
void find_subject(const Expression& expression, const Test& test, const DefinitionsByName& own,
                  const Definition*& subject) {
  if (const auto found = own.find(expression.name); found != own.end()) {
    const std::size_t offset = found->second->place.offset;
    if (subject == nullptr || (offset < test.place.offset && offset > subject->place.offset))
      subject = found->second;
  }
  for (const Expression& operand : expression.operands) find_subject(operand, test, own, subject);
}

std::string domain_sentence(const Definition& definition) {
  if (!definition.is_rule() || definition.domain == Domain::all) return {};
  if (definition.domain == Domain::reals)
    return "Holds for real numbers: it may change a floating-point result.\n\n";
  return definition.domain == Domain::integers ? "Holds for integers.\n\n"
                                               : "Holds for floating-point numbers.\n\n";
}

}  // namespace

std::string document(const Pack& pack, int level) {
  const auto heading = [&](int deeper, const std::string& title) {
    return std::string(static_cast<std::size_t>(level) + deeper, '#') + " " + title + "\n\n";
  };
  DefinitionsByName own;
  for (const Definition& definition : pack.definitions) own.emplace(definition.name, &definition);
  std::unordered_map<const Definition*, std::string> tests;
  for (const Test& test : pack.tests) {
    const Definition* subject = nullptr;
    find_subject(test.strategy, test, own, subject);
    tests[subject].append(test.place.text()).append("\n");
  }

  std::string text = heading(0, pack.name);
  if (!pack.comment.empty()) text += pack.comment + "\n\n";
  std::string preamble;
  for (const Import& import : pack.imports)
    preamble.append("import ").append(import.place.text()).append("\n");
  for (const Laws& laws : pack.laws) preamble += laws_text(laws);
  for (const Meaning& meaning : pack.meanings) preamble.append(meaning.place.text()).append("\n");
  if (!preamble.empty()) text += fenced(preamble);

  for (const Definition& definition : pack.definitions) {
    text += heading(1, "`" + detail::heading_of(definition) + "`");
    if (!definition.comment.empty()) text += definition.comment + "\n\n";
    text += domain_sentence(definition);
    const std::string& examples = tests[&definition];
    text += fenced(std::string(definition.extent.text()) + (examples.empty() ? "\n" : "\n\n" + examples));
  }
  if (!tests[nullptr].empty()) text += heading(1, "Other tests") + fenced(tests[nullptr]);
  text.pop_back();
  return text;
}

}  // namespace hoist::pack
