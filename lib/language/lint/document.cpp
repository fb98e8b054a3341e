#include "hoist/lint/document.hpp"

#include <map>
#include <sstream>
#include <unordered_map>
#include <vector>

#include "hoist/pack/detail/words.hpp"
#include "hoist/term/binders.hpp"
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

/// A rule, a strategy, or all the clauses of one name.
struct Entry {
  std::size_t offset;
  std::string heading;
  std::string prose;
  std::string code;
  std::string tests = {};
};

using EntriesByName = std::unordered_map<std::string_view, Entry>;

/// A test illustrates the last of the pack's definitions that it names and that precedes it, or else the
/// first that it names.
void consider(std::string_view name, const Test& test, EntriesByName& own, Entry*& subject) {
  const auto found = own.find(name);
  if (found == own.end()) return;
  const std::size_t offset = found->second.offset;
  if (subject == nullptr || (offset < test.place.offset && offset > subject->offset))
    subject = &found->second;
}

void find_subject(const Expression& expression, const Test& test, EntriesByName& own, Entry*& subject) {
  if (expression.form == Expression::Form::call) consider(expression.name, test, own, subject);
  for (const Expression& operand : expression.operands) find_subject(operand, test, own, subject);
}

std::string domain_sentence(const Definition& definition) {
  if (!definition.is_rule() || definition.domain == Domain::all) return {};
  if (definition.domain == Domain::reals)
    return "Holds for real numbers: it may change a floating-point result.\n\n";
  return definition.domain == Domain::integers ? "Holds for integers.\n\n"
                                               : "Holds for floating-point numbers.\n\n";
}

std::string paragraph(const std::string& comment) { return comment.empty() ? "" : comment + "\n\n"; }

/// The first clause's comment is the prose, and the others' stay with their clauses.
EntriesByName function_entries(const Pack& pack) {
  EntriesByName entries;
  for (const Clause& clause : pack.clauses) {
    const std::string heading = std::string(detail::keyword_of(clause.kind)) + " `" + clause.name + "`";
    const auto [entry, is_new] =
        entries.try_emplace(clause.name, Entry{clause.place.offset, heading, paragraph(clause.comment), {}});
    std::string& code = entry->second.code;
    std::istringstream comment(is_new ? "" : clause.comment);
    for (std::string line; std::getline(comment, line);) code.append("## ").append(line).append("\n");
    code.append(clause.extent.text()).append("\n");
  }
  return entries;
}

}  // namespace

std::string document(const Pack& pack, int level) {
  const auto heading = [&](int deeper, const std::string& title) {
    return std::string(static_cast<std::size_t>(level) + deeper, '#') + " " + title + "\n\n";
  };
  EntriesByName definitions;
  for (const Definition& definition : pack.definitions) {
    definitions.emplace(definition.name,
                        Entry{definition.place.offset, "`" + detail::heading_of(definition) + "`",
                              paragraph(definition.comment) + domain_sentence(definition),
                              std::string(definition.extent.text()) + "\n"});
  }
  EntriesByName functions = function_entries(pack);
  std::string other_tests;
  for (const Test& test : pack.tests) {
    Entry* subject = nullptr;
    if (test.input.is(term::Form::computed)) {
      term::for_each_subterm(test.input, [&](const Term& part, std::uint32_t) {
        if (part.is(term::Kind::call)) consider(part.name(), test, functions, subject);
        return true;
      });
    } else {
      find_subject(test.strategy, test, definitions, subject);
    }
    (subject != nullptr ? subject->tests : other_tests).append(test.place.text()).append("\n");
  }

  std::string text = heading(0, pack.name);
  if (!pack.comment.empty()) text += pack.comment + "\n\n";
  std::string preamble;
  for (const Import& import : pack.imports)
    preamble.append("import ").append(import.place.text()).append("\n");
  for (const Laws& laws : pack.laws) preamble += laws_text(laws);
  for (const Meaning& meaning : pack.meanings) preamble.append(meaning.place.text()).append("\n");
  if (!preamble.empty()) text += fenced(preamble);

  std::map<std::size_t, const Entry*> in_order;
  for (const EntriesByName* entries : {&definitions, &functions}) {
    for (const auto& [name, entry] : *entries) in_order.emplace(entry.offset, &entry);
  }
  for (const auto& [offset, entry] : in_order) {
    text += heading(1, entry->heading) + entry->prose;
    text += fenced(entry->code + (entry->tests.empty() ? "" : "\n" + entry->tests));
  }
  if (!other_tests.empty()) text += heading(1, "Other tests") + fenced(other_tests);
  text.pop_back();
  return text;
}

}  // namespace hoist::pack
