#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hoist/pack/detail/combinators.hpp"
#include "hoist/pack/detail/parser.hpp"
#include "hoist/pack/draft.hpp"

namespace hoist::pack::detail {

/// What a name in a strategy stands for. A native that a pack declares has both `definition` and `native`.
struct Callee {
  const Definition* definition = nullptr;
  const Native* native = nullptr;
  const Combinator* combinator = nullptr;
  /// For `rules`: whose.
  std::vector<const Pack*> packs = {};

  explicit operator bool() const {
    return definition != nullptr || native != nullptr || combinator != nullptr;
  }
};

/// The packs (catalog_loading.cpp), and what their names mean (catalog_names.cpp). Wherever a function
/// takes `within`, null stands for the scope of the library as a whole.
class Catalog {
 public:
  /// Adds the errors of a user's pack whose imports are loaded.
  using Validator = std::function<void(const Pack&, Errors&)>;

  Catalog(Registry registry, bool keep_builtins, Validator validator);

  const Pack& load(const std::string& name_or_path);
  const Pack& load_text(const std::string& name, std::string text, bool in_scope);
  const Pack& load_builtin(const std::string& name);
  void load_draft(const std::string& path, const std::map<std::string, std::string>& unsaved, Draft& into);
  /// Loads a built-in pack, but not into scope.
  const Pack& builtin(std::string_view name);
  [[nodiscard]] std::vector<SavedPack> save() const;
  [[nodiscard]] std::vector<const Pack*> packs_in_scope();
  [[nodiscard]] const Registry& registry() const { return registry_; }

  /// Null if there is none. Throws if there are two.
  [[nodiscard]] const Definition* find(std::string_view name, const Pack* within,
                                       const support::Place& place);
  /// Empty if the name is unknown: `explain_unknown` then says why.
  [[nodiscard]] Callee resolve(const Expression& call, const Pack* within);
  [[nodiscard]] support::Diagnostic explain_unknown(const Expression& call, const Pack* within);
  /// The shortest name that means `definition` in the library's scope.
  [[nodiscard]] std::string name_of(const Definition& definition);
  [[nodiscard]] std::vector<std::string> names(const Pack* within);

  /// The standard or registered functions of this name.
  [[nodiscard]] const std::vector<std::shared_ptr<const Function>>& functions(term::Symbol name);
  [[nodiscard]] std::vector<std::string> function_names(const Pack* within = nullptr);
  /// The strategy that a call in a condition applies, or null.
  [[nodiscard]] const Definition* strategy_called(const Term& call, const Pack* within);
  /// The first clause of the function or analysis that has the name of a call, and a clause for as many
  /// arguments; or null. Throws if there are two.
  [[nodiscard]] const Clause* find_clause(const Term& call, const Pack* within, const support::Place& place);
  /// The same, for any number of arguments.
  [[nodiscard]] const Clause* find_clause(std::string_view name, const Pack* within,
                                          const support::Place& place);
  /// The function or analysis that argument `index` of a call names as a cost, or null.
  [[nodiscard]] const Clause* cost_function(const Callee& callee, const Expression& call, std::size_t index,
                                            const Pack* within);
  /// The pack, and all that it imports.
  [[nodiscard]] const std::vector<const Pack*>& visible_from(const Pack& pack) const {
    return entries_.at(&pack)->visible;
  }

 private:
  struct Entry {
    Pack pack;
    /// The file's canonical path; empty for text.
    std::string path;
    std::unordered_map<std::string_view, const Definition*> definitions;
    std::unordered_map<std::string_view, std::vector<const Clause*>> clauses;
    std::vector<const Pack*> visible;
  };

  /// One call of `load`.
  struct Loading : Errors {
    /// These two are keyed by canonical path.
    std::unordered_map<std::string, const std::string*> unsaved;
    std::unordered_map<std::string, const Pack*> failed;
    /// The chain of imports being followed.
    std::vector<const Entry*> open;
  };

  const Pack* read_file(const std::string& path, const support::Place& from, Loading& loading);
  const Pack* read_builtin(std::string_view name, const support::Place& from, Loading& loading);
  const Pack* read(std::unique_ptr<Entry> entry, const support::Place& from, Loading& loading);
  const Pack* follow(const Import& import, const Entry& importer, Loading& loading);
  const Pack& finish(const Pack* pack, Loading& loading, bool in_scope);

  [[nodiscard]] const PackText* builtin_text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> builtin_names() const;
  [[nodiscard]] const Pack* loaded(std::string_view name, bool is_builtin) const;
  [[nodiscard]] bool builtins_in_scope() const { return keep_builtins_ || scope_.empty(); }

  [[nodiscard]] const std::vector<const Pack*>& visible(const Pack* within) const {
    return within != nullptr ? visible_from(*within) : visible_;
  }
  [[nodiscard]] const Definition* own(const Pack& pack, std::string_view name) const;
  [[nodiscard]] std::vector<const Definition*> candidates(std::string_view name, const Pack* within);
  template <class Declaration>
  [[nodiscard]] std::vector<const Declaration*> nearest_of(
      const std::vector<const Declaration*>& found) const;
  [[nodiscard]] std::vector<const Pack*> qualified(std::string_view qualifier, const Pack* within);
  [[nodiscard]] const std::unordered_multimap<std::string_view, std::string_view>& builtin_index();
  void index_functions();

  Registry registry_;
  bool keep_builtins_;
  Validator validator_;
  /// Packs with errors stay here too, so that no address is used twice.
  std::unordered_map<const Pack*, std::unique_ptr<Entry>> entries_;
  /// The good ones, each after its imports.
  std::vector<const Pack*> loaded_;
  /// Those that were asked for by name; and the same with all that they import.
  std::vector<const Pack*> scope_;
  std::vector<const Pack*> visible_;
  /// From a definition's name to the built-in packs that have one.
  std::optional<std::unordered_multimap<std::string_view, std::string_view>> builtin_index_;
  std::unordered_map<term::Symbol, std::vector<std::shared_ptr<const Function>>> functions_;
};

}  // namespace hoist::pack::detail
