#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/machine/rule_set.hpp"
#include "hoist/pack/registry.hpp"
#include "hoist/pack/syntax.hpp"

namespace hoist::pack {

struct Plan;
namespace detail {
class Workspace;
}

/// A pack as a trace's header carries it.
struct SavedPack {
  /// A built-in pack's name, or the name that it was loaded under.
  std::string name;
  /// The pack's text. It is absent for a built-in pack.
  std::optional<std::string> text;
  /// It was loaded by name, and not only imported.
  bool in_scope = true;
};

/// The options of a `Library`.
struct LibraryOptions {
  /// How its choices of rules are run.
  RuleSet::Options rules = {};
  /// Keep the built-in packs in scope, behind the loaded ones.
  bool keep_builtins = false;
  /// Rules that never apply, by the names that their steps have.
  std::vector<std::string> without = {};
};

/// Loads packs, and makes strategies of the names that they define. `strategy` makes one for a `Term`, and
/// `embed` makes one for your own tree.
///
/// \include pack_library/main.cpp
///
/// Until a pack is loaded, every built-in pack is in scope; each is parsed when first needed. `pack.name`
/// reaches any built-in pack. Copies share their state. Strategies stay valid after the library is gone,
/// and threads may share both. Bad input throws `support::InputError`, with all of a file's errors; a pack
/// that has errors is not loaded.
class Library {
 public:
  /// A library that has loaded nothing, and whose packs may use what `registry` holds.
  explicit Library(Registry registry = {}, LibraryOptions options = {});

  /// Brings a built-in pack or a file into scope, with what it imports.
  const Pack& load(const std::string& name_or_path);
  /// The same for text. It may import the built-in packs and those already loaded.
  const Pack& load_text(const std::string& name, std::string text);

  /// The packs that were loaded, and the text of each that is not built in.
  [[nodiscard]] std::vector<SavedPack> save() const;
  /// Loads what `save` gave. Reads no file.
  void restore(std::span<const SavedPack> packs);

  /// The strategy for an expression, such as `norm(beta <+ fusion.mapFusion)`. With `within`, names are read
  /// as in that pack's file.
  [[nodiscard]] Strategy<Term> strategy(std::string_view expression, const Pack* within = nullptr) const;
  /// The same, for an expression that has been parsed.
  [[nodiscard]] Strategy<Term> strategy(const Expression& expression, const Pack& within) const;
  /// The same, for a plan of this library.
  [[nodiscard]] Strategy<Term> strategy(const Plan& plan) const;

  /// The rule, native or not, that a step of a trace names: `splitJoin(4)`. Refuses a strategy.
  [[nodiscard]] Strategy<Term> rule(std::string_view step_name) const;
  /// The rules written in packs that an expression can apply, in order of first mention.
  [[nodiscard]] std::vector<std::shared_ptr<const Rule>> rules_in(std::string_view expression,
                                                                  const Pack* within = nullptr) const;
  /// A rule that is not native, with a term for each of its parameters.
  [[nodiscard]] std::shared_ptr<const Rule> instantiate(const Definition& rule,
                                                        std::span<const Term> arguments = {}) const;

  /// An expression with its names resolved, for building a strategy over another type (see plan.hpp).
  [[nodiscard]] std::shared_ptr<const Plan> plan(std::string_view expression,
                                                 const Pack* within = nullptr) const;
  /// The same, for an expression that has been parsed.
  [[nodiscard]] std::shared_ptr<const Plan> plan(const Expression& expression, const Pack& within) const;
  /// Every choice of rules in an expression, those that conditions run included. They may be run only while
  /// the library lives.
  [[nodiscard]] std::vector<RuleSet> rule_sets(std::string_view expression,
                                               const Pack* within = nullptr) const;

  /// The value of `$(expression)`, if it has one. Throws `support::InputError` for an unknown function.
  [[nodiscard]] std::optional<Term> compute(const Term& expression, const Pack* within = nullptr) const;
  /// A function or an analysis of a pack (see match/clauses.hpp), or null.
  [[nodiscard]] std::shared_ptr<const Function> function(std::string_view name,
                                                         const Pack* within = nullptr) const;
  /// A rule whose conditions and `$( )` call what they would in that pack's file. It has the file's laws.
  [[nodiscard]] std::shared_ptr<const Rule> resolve(Rule rule, const Pack* within = nullptr) const;

  /// The packs in scope. Loads the built-in ones, if they are.
  [[nodiscard]] std::vector<const Pack*> packs() const;
  /// The names that an expression may use, combinators included.
  [[nodiscard]] std::vector<std::string> names() const;
  /// The registry that it was made with.
  [[nodiscard]] const Registry& registry() const;

  /// Its state, for hoist's own tools.
  [[nodiscard]] detail::Workspace& workspace() const { return *workspace_; }

 private:
  std::shared_ptr<detail::Workspace> workspace_;
};

}  // namespace hoist::pack
