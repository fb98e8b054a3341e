#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "program.hpp"

namespace hoist::mote::detail {

/// The names of one module. Each is given its symbol on first use, so that their order does not matter.
struct ModuleScope {
  struct Entry {
    Tree declaration = {};
    const FunctionSyntax* function = nullptr;
    Symbol* symbol = nullptr;
    bool is_resolving = false;
  };

  std::string name;
  const ModuleSyntax* syntax = nullptr;
  std::map<std::string, Entry> entries = {};
};

/// What holds for the whole application while it is checked.
class Checker {
 public:
  explicit Checker(const Application& application);
  [[nodiscard]] Program run() &&;

  /// A name of the module or of one that it includes; null if there is none.
  Symbol* find(ModuleScope& module, const std::string& name);
  /// Null unless `module` imports or includes `name`.
  ModuleScope* imported(const ModuleScope& module, const std::string& name);
  [[nodiscard]] std::vector<std::string> visible_names(ModuleScope& module);
  [[nodiscard]] const Application& application() const { return application_; }
  [[nodiscard]] Program& program() { return program_; }
  [[nodiscard]] const Symbol& stage(std::size_t index) const { return *program_.stages[index]; }
  void warn(const Place& place, std::string message);

 private:
  std::vector<ModuleScope*> with_includes(ModuleScope& module);
  Symbol& resolve(ModuleScope& module, ModuleScope::Entry& entry);
  Symbol& signature(ModuleScope& module, const FunctionSyntax& syntax, Role role);
  void check_stages();
  void check_module(ModuleScope& module, Trees& inits);
  void drop_unreached_stages();
  std::size_t order_callees_first(const Symbol& function, std::vector<Tree>& calls, Trees& ordered);

  const Application& application_;
  Program program_;
  std::map<std::string, ModuleScope> modules_;
  std::map<const Symbol*, Tree> bodies_;
  std::map<const Symbol*, std::size_t> call_depths_;
  Trees initialisers_;
  std::size_t resolving_depth_ = 0;
};

/// Checks one function, or one definition at the top of a module.
class BodyChecker {
 public:
  BodyChecker(Checker& checker, ModuleScope& module, const Symbol* function = nullptr)
      : checker_(checker),
        program_(checker.program()),
        module_(module),
        function_(function),
        scope_(function != nullptr ? function->full_name() : module.name) {}

  /// `stage` is the function's place in the pipeline, if it is checked as a stage.
  Tree body(const FunctionSyntax& syntax, std::optional<std::size_t> stage);
  Type type(const Tree& syntax);
  /// Adds to `statements` whatever must run to give the variable its first value.
  Symbol& declare(const Tree& declaration, Role role, Trees& statements);

 private:
  struct Loop {
    const Symbol* counter;  ///< Null for a `while`.
    std::optional<loops::planner::Interval> values;
    std::size_t conditions;
  };

  // check_statements.cpp
  Tree block(const Tree& syntax);
  Tree statement(const Tree& syntax);
  Tree local_declaration(const Tree& syntax);
  Tree assign(const Tree& syntax);
  Tree assigned_value(const Type& target, const Tree& value, const Place& place);
  Tree evaluated_once(const Tree& target);
  Tree counted_loop(const Tree& syntax);
  Tree return_statement(const Tree& syntax);

  // check_expressions.cpp
  Tree expression(const Tree& syntax);
  Tree conditionally(const Tree& syntax);
  Tree integer_expression(const Tree& syntax, const std::string& what);
  std::int64_t constant(const Tree& syntax, const std::string& what);
  Symbol* find(const Tree& syntax);
  Tree named_value(const Tree& syntax);
  Tree foreign_name(const Tree& syntax);
  Tree subscript(const Tree& syntax);
  void check_range(const Tree& array, const Tree& index);
  Tree list(const Tree& syntax);
  Tree select(const Tree& syntax);
  Tree address(const Tree& syntax);

  // check_calls.cpp
  Tree call_statement(const Tree& syntax);
  Tree call(const Tree& syntax);
  Tree built_in(const std::string& name, Trees arguments, const Place& place);
  Tree foreign_call(const Tree& callee, Trees arguments);
  Trees arguments(const Tree& syntax);
  Trees passed(const Symbol& function, Trees values, const Place& place);
  Tree next(const Tree& syntax);
  std::optional<std::size_t> chosen_stage(const Tree& choice);
  Tree push(const Tree& ring, const Trees& values, const Place& place);

  Checker& checker_;
  Program& program_;
  ModuleScope& module_;
  const Symbol* function_;
  std::string scope_;
  std::optional<std::size_t> stage_;
  std::map<std::string, Symbol*> locals_;
  std::vector<Loop> loops_;
  std::size_t conditions_ = 0;  ///< How many conditions guard the code being checked.
};

/// The C spelling of a type's name.
[[nodiscard]] std::string element_named(const std::string& name);

/// Throws if an array cannot have so many dimensions.
void require_rank(std::size_t rank, const Place& place);

/// Throws unless the program may assign to it.
void require_writable(const Tree& target);

/// The position of the format among the arguments of `printf` and its kin; nothing for other functions.
[[nodiscard]] std::optional<std::size_t> format_position(const std::string& function);

/// Casts the arguments after a literal format to the types that it asks for, which differ between targets.
void fit_to_format(Trees& arguments, std::size_t position);

}  // namespace hoist::mote::detail
