#include "checker.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hoist::mote::detail {
namespace {

constexpr std::size_t max_call_depth = 64;
// In levels of syntax, summed over definitions that wait for each other.
constexpr std::size_t max_resolving_depth = 2 * max_nesting;

[[noreturn]] void refuse_recursion(const Symbol& function, const Trees& calls) {
  support::Diagnostic error{.place = calls.back()->place,
                            .fix = "use a loop: each function's arrays have one fixed place"};
  auto call = std::ranges::find(calls, &function, [](const Tree& tree) { return tree->symbol; });
  std::string chain = function.full_name();
  for (call = call + 1 == calls.end() ? calls.begin() : call + 1; call != calls.end(); ++call) {
    chain += " -> " + (*call)->symbol->full_name();
  }
  error.message = "recursion is not allowed: " + chain;
  throw InputError(std::move(error));
}

}  // namespace

Program check(const Application& application) { return Checker(application).run(); }

Checker::Checker(const Application& application) : application_(application) {
  program_.headers = application.headers;
  for (const auto& named : application.modules) {
    ModuleScope& module = modules_[named.first] = {named.first, &named.second};
    const auto add = [&](const Tree& name, ModuleScope::Entry entry) {
      const auto [first, is_new] = module.entries.emplace(name->text, std::move(entry));
      if (is_new) return;
      const Tree& other =
          first->second.function != nullptr ? first->second.function->name : first->second.declaration;
      throw InputError({.place = name->place,
                        .message = in_quotes(name->text) + " is defined twice",
                        .notes = {{other->place, "the other definition"}}});
    };
    for (const Tree& declaration : module.syntax->declarations) add(declaration, {declaration});
    for (const FunctionSyntax& function : module.syntax->functions) add(function.name, {{}, &function});
  }
}

Program Checker::run() && {
  // Constants first and in order, so that a long chain of them needs no deep recursion.
  for (const std::string& name : application_.module_order) {
    ModuleScope& module = modules_.at(name);
    for (const Tree& declaration : module.syntax->declarations)
      resolve(module, module.entries.at(declaration->text));
  }
  Trees inits;
  for (const std::string& name : application_.module_order) check_module(modules_.at(name), inits);
  check_stages();
  drop_unreached_stages();

  const Place start = application_.stages.front().place;
  program_.setup = &program_.add({Role::function, "setup", "", {"void"}, start});
  initialisers_.insert(initialisers_.end(), inits.begin(), inits.end());
  bodies_[program_.setup] = block_of(initialisers_, start);

  Trees calls;
  Trees reachable;
  order_callees_first(*program_.setup, calls, reachable);
  for (const Symbol* stage : program_.stages) order_callees_first(*stage, calls, reachable);
  program_.root = make({Kind::program, start, reachable});
  for (const Symbol& symbol : program_.symbols) {
    if (bodies_.contains(&symbol)) order_callees_first(symbol, calls, reachable);
  }
  return std::move(program_);
}

void Checker::check_module(ModuleScope& module, Trees& inits) {
  for (const FunctionSyntax& syntax : module.syntax->functions) {
    const Symbol& function = resolve(module, module.entries.at(syntax.name->text));
    bodies_[&function] = BodyChecker(*this, module, &function).body(syntax, std::nullopt);
    if (function.name != "init") continue;
    if (!function.parameters.empty()) throw InputError(function.place, "'init' cannot have parameters");
    const Tree call = make({Kind::call, function.place, {}, function.type, {}, &function});
    inits.push_back(make({Kind::evaluate, function.place, {call}}));
  }
}

void Checker::check_stages() {
  for (const StageSyntax& stage : application_.stages) {
    program_.stages.push_back(&signature(modules_.at(stage.module), *stage.function, Role::stage));
  }
  if (!stage(0).parameters.empty()) {
    throw InputError(application_.stages.front().place,
                     "the first stage cannot have parameters: nothing would pass them");
  }
  for (std::size_t index = 0; index < program_.stages.size(); ++index) {
    const StageSyntax& syntax = application_.stages[index];
    if (!stage(index).type.is_void())
      throw InputError(syntax.function->result->place, "a stage must return void",
                       "pass its results to next(…)");
    bodies_[&stage(index)] =
        BodyChecker(*this, modules_.at(syntax.module), &stage(index)).body(*syntax.function, index);
  }
}

void Checker::drop_unreached_stages() {
  std::set<const Symbol*> selected = {&stage(0)};
  for (std::size_t index = 0; index < program_.stages.size(); ++index) {
    if (!selected.contains(&stage(index))) {
      warn(application_.stages[index].place, "this stage never runs: no next(…) selects it");
      continue;
    }
    for_each_part(bodies_.at(&stage(index)), [&](const Tree& part) {
      if (part->kind == Kind::next) selected.insert(part->symbol);
    });
  }
  std::erase_if(program_.stages, [&](const Symbol* each) { return !selected.contains(each); });
}

/// Returns the length of the longest chain of calls that starts at `function`.
std::size_t Checker::order_callees_first(const Symbol& function, Trees& calls, Trees& ordered) {
  const auto [known, is_new] = call_depths_.emplace(&function, 0);
  if (!is_new && known->second == 0) refuse_recursion(function, calls);
  if (!is_new) return known->second;
  Trees own_calls;
  for_each_part(bodies_.at(&function), [&](const Tree& part) {
    if (part->kind == Kind::call) own_calls.push_back(part);
    if (part->kind == Kind::next && part->integer == next_outside_stage && !calls.empty()) {
      throw InputError({.place = part->place,
                        .message = "only a stage can use next(…)",
                        .notes = {{calls.back()->place, "the function is called here, not as a stage"}}});
    }
  });
  std::size_t depth = 1;
  for (const Tree& call : own_calls) {
    calls.push_back(call);
    if (calls.size() < max_call_depth)
      depth = std::max(depth, 1 + order_callees_first(*call->symbol, calls, ordered));
    if (calls.size() >= max_call_depth || depth > max_call_depth) {
      throw InputError(call->place, fmt::format("calls nest more than {} deep", max_call_depth));
    }
    calls.pop_back();
  }
  ordered.push_back(make({Kind::function, function.place, {bodies_.at(&function)}, {}, {}, &function}));
  return known->second = depth;
}

std::vector<ModuleScope*> Checker::with_includes(ModuleScope& module) {
  std::vector<ModuleScope*> found = {&module};
  for (std::size_t at = 0; at < found.size(); ++at) {
    for (const ImportSyntax& import : found[at]->syntax->imports) {
      ModuleScope* other = &modules_.at(import.name->text);
      if (import.is_include && std::ranges::find(found, other) == found.end()) found.push_back(other);
    }
  }
  return found;
}

Symbol* Checker::find(ModuleScope& module, const std::string& name) {
  for (ModuleScope* scope : with_includes(module)) {
    if (const auto entry = scope->entries.find(name); entry != scope->entries.end())
      return &resolve(*scope, entry->second);
  }
  return nullptr;
}

ModuleScope* Checker::imported(const ModuleScope& module, const std::string& name) {
  const auto has_name = [&](const ImportSyntax& import) { return import.name->text == name; };
  return name == module.name || std::ranges::any_of(module.syntax->imports, has_name) ? &modules_.at(name)
                                                                                      : nullptr;
}

std::vector<std::string> Checker::visible_names(ModuleScope& module) {
  std::vector<std::string> names;
  for (const ModuleScope* scope : with_includes(module)) {
    for (const auto& entry : scope->entries) names.push_back(entry.first);
  }
  return names;
}

void Checker::warn(const Place& place, std::string message) {
  const auto is_same = [&](const support::Diagnostic& other) {
    return other.place.source == place.source && other.place.offset == place.offset;
  };
  if (std::ranges::none_of(program_.warnings, is_same))
    program_.warnings.push_back({support::Severity::warning, place, std::move(message)});
}

Symbol& Checker::resolve(ModuleScope& module, ModuleScope::Entry& entry) {
  if (entry.symbol != nullptr) return *entry.symbol;
  const Tree& name = entry.function != nullptr ? entry.function->name : entry.declaration;
  if (entry.is_resolving)
    throw InputError(name->place, in_quotes(name->text) + " is defined in terms of itself");
  std::size_t levels = name->depth;
  if (entry.function != nullptr) {
    levels = entry.function->result->depth;
    for (const Tree& parameter : entry.function->parameters) levels = std::max(levels, parameter->depth);
  }
  resolving_depth_ += levels;
  if (resolving_depth_ > max_resolving_depth) {
    throw InputError(name->place, "too many definitions wait for " + in_quotes(name->text),
                     "define it before them");
  }
  entry.is_resolving = true;
  entry.symbol = entry.function != nullptr
                     ? &signature(module, *entry.function, Role::function)
                     : &BodyChecker(*this, module).declare(entry.declaration, Role::global, initialisers_);
  resolving_depth_ -= levels;
  return *entry.symbol;
}

Symbol& Checker::signature(ModuleScope& module, const FunctionSyntax& syntax, Role role) {
  const Type result = BodyChecker(*this, module).type(syntax.result);
  if (result.is_array())
    throw InputError(syntax.result->place, "a function cannot return an array", "pass it an array to fill");
  Symbol& function = program_.add({role, syntax.name->text, module.name, result, syntax.name->place});
  BodyChecker parameters(*this, module, &function);
  Trees no_statements;
  for (const Tree& parameter : syntax.parameters) {
    function.parameters.push_back(&parameters.declare(
        parameter, role == Role::stage ? Role::stage_parameter : Role::parameter, no_statements));
  }
  return function;
}

}  // namespace hoist::mote::detail
