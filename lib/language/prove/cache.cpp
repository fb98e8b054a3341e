#include "cache.hpp"

#include <z3.h>

#include <filesystem>
#include <sstream>

#include "hoist/support/files.hpp"
#include "hoist/support/sha256.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::proving {
namespace {

std::string text_of(const Term& term) { return (term ? term::print(term) : "") + "\n"; }

template <class RuleOrClause>
std::string content_of(const RuleOrClause& rule) {
  std::string text = std::to_string(static_cast<int>(rule.kind)) +
                     std::to_string(static_cast<int>(rule.domain)) + text_of(rule.left) + text_of(rule.right);
  for (const Condition& condition : rule.conditions)
    text += (condition.negated ? "!" : "") + text_of(condition.pattern) + text_of(condition.value);
  return text;
}

void describe(const Pack& pack, std::set<const Pack*>& seen, std::string& text) {
  if (!seen.insert(&pack).second) return;
  text += pack.builtin ? "built-in pack\n" : "pack\n";
  for (const Laws& laws : pack.laws)
    text += std::string(laws.symbol.name()) + (laws.associative ? " assoc" : "") +
            (laws.commutative ? " comm " : " ") + text_of(laws.unit);
  for (const Meaning& meaning : pack.meanings)
    text += "meaning " + text_of(meaning.left) + text_of(meaning.right);
  for (const Clause& clause : pack.clauses) text += "clause " + content_of(clause);
  for (const Sample& sample : pack.samples) {
    for (const std::string& variable : sample.variables)
      text += (sample.is_range ? "range " : "sample ") + variable + text_of(sample.choices);
  }
  for (const Import& import : pack.imports) {
    if (import.pack != nullptr) describe(*import.pack, seen, text);
  }
}

}  // namespace

Cache::Cache(std::string folder, const Pack& pack, double seconds) : folder_(std::move(folder)) {
  if (folder_.empty()) return;
  const std::filesystem::path program = "/proc/self/exe";
  std::error_code error;
  const auto built = std::filesystem::last_write_time(program, error);
  if (error) folder_.clear();
  std::string text =
      std::string(Z3_get_full_version()) + " " + std::to_string(built.time_since_epoch().count()) + " " +
      std::to_string(std::filesystem::file_size(program, error)) + " " + std::to_string(seconds) + "\n";
  std::set<const Pack*> seen;
  describe(pack, seen, text);
  context_ = support::sha256(text);
}

std::string Cache::path_of(const Statement& statement) const {
  const Definition& rule = *statement.rule;
  std::string text = context_ + (statement.clause != nullptr ? rule.name : "") + "\n" + content_of(rule) +
                     std::to_string(rule.parameters.size());
  // Whether a call in a condition runs a strategy depends on the names in scope.
  for (const Definition& other : rule.pack->definitions) {
    if (text.find(other.name + "(") != std::string::npos) text += " " + other.name;
  }
  return folder_ + "/" + support::sha256(text);
}

std::optional<Outcome> Cache::find(const Statement& statement) const try {
  if (folder_.empty()) return std::nullopt;
  std::istringstream lines(support::read_bytes(path_of(statement)));
  std::string kind;
  Outcome outcome;
  if (!std::getline(lines, kind) || (kind != "p" && kind != "u" && kind != "n") ||
      !std::getline(lines, outcome.reason))
    return std::nullopt;
  outcome.kind = static_cast<Outcome::Kind>(kind.front());
  for (std::string line; std::getline(lines, line); outcome.claims.insert(line)) {
    if (line == "#") return outcome;
  }
  return std::nullopt;
} catch (const support::InputError&) {
  return std::nullopt;
}

void Cache::keep(const Statement& statement, const Outcome& outcome) const try {
  if (folder_.empty()) return;
  std::string text = std::string(1, static_cast<char>(outcome.kind)) + "\n" + outcome.reason + "\n";
  for (const std::string& claim : outcome.claims) text += claim + "\n";
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  support::write_file_whole(path_of(statement), text + "#\n");
} catch (const support::InputError&) {
  return;
}

}  // namespace hoist::pack::proving
