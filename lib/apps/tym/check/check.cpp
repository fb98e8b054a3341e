#include "check/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/scope.hpp"

namespace hoist::tym {
namespace {

void declare(FunctionScope& scope, const syntax::Declaration& declaration, std::size_t statement = 0) {
  Variable& known =
      scope.variables.try_emplace(declaration.name, Variable{{}, false, declaration.place, {}, statement})
          .first->second;
  if (!declaration.type.is_known()) return;
  if (known.is_declared && known.type != declaration.type) {
    throw support::InputError(
        support::Diagnostic{support::Severity::error,
                            declaration.place,
                            "'" + declaration.name + "' is declared again, as " + type_name(declaration.type),
                            {{known.place, "it was declared as " + type_name(known.type) + " here"}}});
  }
  known = {declaration.type, true, declaration.place};
}

void declare_all(FunctionScope& scope, const std::vector<syntax::Declaration>& declarations) {
  std::set<std::string> seen;
  for (const syntax::Declaration& declaration : declarations) {
    if (!seen.insert(declaration.name).second) {
      throw support::InputError(declaration.place, "'" + declaration.name + "' is in this list twice");
    }
    declare(scope, declaration);
  }
}

/// A name is a variable throughout a function if any statement assigns to it.
void declare_targets(FunctionScope& scope, std::span<const syntax::Statement> body, std::size_t outer) {
  using Statement = syntax::Statement;
  for (const Statement& statement : body) {
    std::span<const syntax::Expression> targets;
    if (statement.kind == Statement::Kind::assign || statement.kind == Statement::Kind::update ||
        statement.kind == Statement::Kind::for_) {
      targets = std::span(statement.expressions).first(statement.expressions.size() - 1);
    } else if (statement.kind == Statement::Kind::evaluate &&
               statement.expressions[0].text == "createArray") {
      const auto& arguments = statement.expressions[0].operands;
      targets = std::span(arguments).first(arguments.empty() ? 0 : 1);
    }
    for (const syntax::Expression& target : targets) declare(scope, {target.text, {}, target.place}, outer);
    declare_targets(scope, statement.body, outer);
  }
}

FileScope declare_file(const std::vector<syntax::Function>& functions) {
  FileScope file;
  const std::string& text = functions.front().place.source->text;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (offset == 0 || text[offset - 1] == '\n') file.line_starts.push_back(offset);
  }
  for (const syntax::Function& function : functions) {
    FunctionScope& scope = file.functions[function.name];
    if (scope.syntax != nullptr) {
      throw support::InputError(support::Diagnostic{support::Severity::error,
                                                    function.place,
                                                    "the function '" + function.name + "' is defined twice",
                                                    {{scope.syntax->place, "the first is here"}}});
    }
    scope.syntax = &function;
    declare_all(scope, function.parameters);
    declare_all(scope, function.results);
    for (const syntax::Declaration& local : function.locals) declare(scope, local);
    for (std::size_t outer = 0; outer < function.body.size(); ++outer)
      declare_targets(scope, std::span(function.body).subspan(outer, 1), outer + 1);
  }
  return file;
}

/// Types only widen, and each at most three times, so this ends.
void infer(FileScope& file, const std::vector<syntax::Function>& functions) {
  std::vector<FunctionScope*> order;
  order.reserve(functions.size());
  for (const syntax::Function& function : functions) order.push_back(&file.functions.at(function.name));
  do {
    file.has_widened = false;
    for (FunctionScope* scope : order) static_cast<void>(Checker(file, *scope, false).function());
    // Arguments go down a chain of calls and results come back up, each in one pass.
    std::ranges::reverse(order);
  } while (file.has_widened);
}

void open_parameters(FunctionScope& scope) {
  for (const syntax::Declaration& parameter : scope.syntax->parameters) {
    Variable& variable = scope.variables.at(parameter.name);
    if (variable.type.is_known()) continue;
    variable.type = untyped;
    variable.reason = "has no declared type";
  }
}

void warn_of_slow_parts(const FileScope& file, std::vector<support::Diagnostic>& warnings) {
  for (const auto& function : file.functions) {
    for (const auto& [name, variable] : function.second.variables) {
      if (variable.reason.empty()) continue;
      warnings.push_back(
          {support::Severity::warning,
           variable.place,
           fmt::format("'{}' {}, so work on it runs at the interpreter's speed", name, variable.reason),
           {},
           "declare it, as in 'real " + name + "'"});
    }
  }
  for (const auto& [name, place] : file.foreign_calls) {
    warnings.push_back(
        {support::Severity::warning, place,
         "'" + name +
             "' is not in this file: Octave looks for it when it is called, and its result is untyped"});
  }
  std::stable_sort(warnings.begin(), warnings.end(), [](const auto& first, const auto& second) {
    return first.place.offset < second.place.offset;
  });
}

}  // namespace

void FileScope::widen(Variable& variable, Type type) {
  const Type wider = join(variable.type, type);
  if (variable.is_declared || wider == variable.type) return;
  if (wider.is_untyped() && !type.is_untyped()) {
    variable.reason = fmt::format("holds both {} and {} values", type_name(variable.type), type_name(type));
  }
  variable.type = wider;
  has_widened = true;
}

std::size_t FileScope::line_of(const support::Place& place) const {
  return static_cast<std::size_t>(std::upper_bound(line_starts.begin(), line_starts.end(), place.offset) -
                                  line_starts.begin());
}

Tree check(const std::vector<syntax::Function>& functions, const std::set<std::string>& exported,
           std::vector<support::Diagnostic>& warnings) {
  FileScope file = declare_file(functions);
  for (const std::string& name : exported) open_parameters(file.functions.at(name));
  infer(file, functions);
  for (auto& function : file.functions) open_parameters(function.second);  // of functions that nothing calls
  infer(file, functions);

  Node program{Kind::program};
  for (const syntax::Function& function : functions) {
    try {
      program.children.push_back(Checker(file, file.functions.at(function.name), true).function());
    } catch (const NotInferred& missing) {
      throw support::InputError(missing.place, "nothing gives '" + missing.name + "' a value before this use",
                                "assign to it, or declare it");
    }
  }
  warn_of_slow_parts(file, warnings);
  return make(std::move(program));
}

}  // namespace hoist::tym
