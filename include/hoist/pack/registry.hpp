#pragma once

/// \file
/// What C++ gives to packs: the text of built-in packs, and rules, strategies and condition functions.
/// A pack takes in a registered rule or strategy, and documents it, with `native rule NAME` or
/// `native strategy NAME`. Condition functions need no declaration.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/core.hpp"
#include "hoist/match/rule.hpp"
#include "hoist/support/source.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::pack {

class NativeCode;

/// What a parameter of a native rule or strategy accepts.
enum class ParameterKind : std::uint8_t {
  term,      ///< any term
  integer,   ///< an integer
  strategy,  ///< a strategy expression
};

/// The parameters of a native rule or strategy.
struct Signature {
  /// What each parameter accepts, in order.
  std::vector<ParameterKind> parameters = {};
  /// The last parameter may be given more than once: `reorder(1, 2, 5, 6, 3, 4)`.
  bool variadic = false;
};

/// One call of a native rule or strategy. Its arguments have been checked against the signature.
/// Valid only while the factory runs; the terms and strategies that it hands out may be kept.
class Arguments {
 public:
  Arguments() = default;
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  virtual ~Arguments() = default;

  /// The call as a trace must name it: `vectorize(8)`. Give this name to `hoist::rule`.
  [[nodiscard]] virtual const std::string& name() const = 0;
  /// The number of arguments.
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// An argument that is a term or an integer.
  [[nodiscard]] virtual const Term& term(std::size_t index) const = 0;
  /// An argument that is a strategy.
  [[nodiscard]] virtual Strategy<Term> strategy(std::size_t index) const = 0;
  /// The value of an argument that is an integer.
  [[nodiscard]] std::int64_t integer(std::size_t index) const { return term(index).as_integer(); }

  /// A strategy expression, as the pack that declares this native reads it: `parse("splitJoin(4) ; beta")`.
  [[nodiscard]] virtual Strategy<Term> parse(std::string_view expression) const = 0;
  /// Refuses an argument: throws an `InputError` at the place where it was written.
  [[noreturn]] virtual void reject(std::size_t index, std::string message) const = 0;
};

/// A rule or a strategy written in C++.
struct Native {
  /// Whether it is a rule, and not a strategy.
  bool is_rule = false;
  /// Its parameters.
  Signature signature;
  /// Called once for each distinct list of arguments, when the name is first used.
  std::function<Strategy<Term>(const Arguments&)> make;
};

/// A pack that `import` finds without a file.
struct PackText {
  /// The name by which it is imported.
  std::string name;
  /// Its text.
  std::string text;
  /// Unless it is loaded or imported, its names give way to all others, and its own name to a file's. So
  /// adding it changes the meaning of nothing that worked without it.
  bool gives_way = false;
};

/// What C++ gives to packs: the text of built-in packs, and rules, strategies and functions for conditions.
/// Fill one in, and give it to a `Library`. `builtin::registry()` is one that holds the built-in packs.
///
/// \snippet reference/main.cpp Registry
///
/// A later registration replaces an earlier one of the same name.
class Registry {
 public:
  /// Makes the strategy for one call of a native rule or strategy.
  using Factory = std::function<Strategy<Term>(const Arguments&)>;

  /// A pack that `import name` finds without a file.
  void add_pack(std::string name, std::string text);
  /// The same, for a pack that may give way to others.
  void add_pack(PackText pack);

  /// A rule that needs no parameters and no context. It counts as impure.
  void add_rule(std::string name, std::function<std::optional<Term>(const Term&)> rewrite);
  /// Any rule: `make` returns `hoist::rule<Term>(arguments.name(), …)`. It takes no strategies, so that a
  /// trace can be replayed from its name.
  void add_rule(std::string name, Signature signature, Factory make);
  /// A strategy composed of rules. Traces show its call around their steps.
  void add_strategy(std::string name, Signature signature, Factory make);

  /// A function for conditions. It also replaces a standard one.
  void add_function(Function function);
  /// A pure condition on one term: `where isEven(?n)`.
  void add_predicate(std::string_view name, std::function<bool(const Term&)> holds);

  /// From now on, a predicate of one argument that a pack calls and nothing defines is the subject's own (see
  /// `Function::on_subject`), and no error.
  void accept_subject_functions() { accepts_subject_functions_ = true; }
  /// Whether `accept_subject_functions` has been called.
  [[nodiscard]] bool accepts_subject_functions() const { return accepts_subject_functions_; }

  /// Machine code that was built ahead of time for the strategies of these packs (see native.hpp).
  void set_native_code(std::shared_ptr<NativeCode> code) { native_code_ = std::move(code); }
  /// Null if there is none.
  [[nodiscard]] const std::shared_ptr<NativeCode>& native_code() const { return native_code_; }

  /// The packs that were added.
  [[nodiscard]] const std::vector<PackText>& packs() const { return packs_; }
  /// The rules and strategies that were added, by name.
  [[nodiscard]] const std::map<std::string, Native, std::less<>>& natives() const { return natives_; }
  /// The functions and predicates that were added.
  [[nodiscard]] const std::vector<std::shared_ptr<const Function>>& functions() const { return functions_; }

 private:
  std::vector<PackText> packs_;
  std::map<std::string, Native, std::less<>> natives_;
  std::vector<std::shared_ptr<const Function>> functions_;
  std::shared_ptr<NativeCode> native_code_;
  bool accepts_subject_functions_ = false;
};

}  // namespace hoist::pack
