#include <fmt/format.h>

#include <hoist/support/nearest_name.hpp>

#include "check/library.hpp"
#include "check/scope.hpp"
#include "operations.hpp"

namespace hoist::tym {
namespace {

std::string counted_noun(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// These look at, or change, the variables of an interpreted caller, and a compiled one has none.
void refuse_reflection(const syntax::Expression& source) {
  static const std::set<std::string> names = {"eval",     "evalin",    "evalc",       "assignin", "exist",
                                              "who",      "clear",     "load",        "save",     "nargin",
                                              "nargout",  "narginchk", "nargchk",     "isargout", "inputname",
                                              "varargin", "varargout", "print_usage", "keyboard"};
  if (names.contains(source.text)) {
    throw support::InputError(source.place, "'" + source.text + "' is not supported in a compiled function");
  }
  if (source.text == "createArray")
    throw support::InputError(source.place, "createArray is a statement, and has no value");
}

void check_argument_count(const syntax::Expression& source) {
  static const std::set<std::string> unary = {"rows",   "columns", "length", "isempty",
                                              "double", "single",  "int32"};
  static const std::set<std::string> variadic = {"max", "min", "hypot", "plus", "times", "and", "or", "xor"};
  const Operation* known = find_operation(source.text);
  const bool is_fixed =
      known != nullptr && known->typing != Operation::Typing::internal && !variadic.contains(source.text);
  if (!is_fixed && !unary.contains(source.text)) return;
  const std::size_t arity = is_fixed ? known->arity : 1;
  if (arity == source.operands.size()) return;
  throw support::InputError(source.place,
                            fmt::format("'{}' takes {}, not {}", source.text, counted_noun(arity, "argument"),
                                        source.operands.size()));
}

}  // namespace

void Checker::fail_unknown_name(const Expression& source) const {
  std::vector<std::string> names;
  for (const auto& entry : function_.variables) names.push_back(entry.first);
  for (const auto& entry : file_.functions) names.push_back(entry.first);
  for (const std::string& name : library_names()) names.push_back(name);
  const std::string nearest = support::did_you_mean(source.text, names);
  throw support::InputError(
      source.place, "'" + source.text + "' is not defined",
      nearest.empty() ? "if it is a function of Octave's, write " + source.text + "()" : nearest);
}

Checker::Call Checker::call(const Expression& source, std::size_t wanted) {
  const std::string& name = source.text;
  if (file_.functions.contains(name)) return call_in_file(source, file_.functions.at(name), wanted);
  refuse_reflection(source);
  check_argument_count(source);
  const Trees arguments = expressions(source.operands);
  if (wanted <= 1) {
    if (const Tree native = native_call(name, arguments)) return {native, {native->type}};
  }
  if (!library_result(name, arguments)) {
    if (source.kind == Expression::Kind::name) fail_unknown_name(source);
    if (is_final_) file_.foreign_calls.try_emplace(name, source.place);
  }
  Call made{octave_call(name, arguments), {}};
  for (std::size_t position = 0; position < wanted; ++position) {
    made.results.push_back(library_result(name, arguments, position, wanted).value_or(untyped));
  }
  return made;
}

Checker::Call Checker::call_in_file(const Expression& source, FunctionScope& callee, std::size_t wanted) {
  const syntax::Function& signature = *callee.syntax;
  const std::string quoted = "'" + signature.name + "'";
  if (source.operands.size() != signature.parameters.size()) {
    throw support::InputError(source.place, fmt::format("{} takes {}, not {}", quoted,
                                                        counted_noun(signature.parameters.size(), "argument"),
                                                        source.operands.size()));
  }
  if (wanted > signature.results.size()) {
    throw support::InputError(
        source.place,
        fmt::format("{} has {}, not {}", quoted, counted_noun(signature.results.size(), "result"), wanted));
  }
  Node node{Kind::call, {}, signature.name};
  for (std::size_t position = 0; position < source.operands.size(); ++position) {
    const std::string& name = signature.parameters[position].name;
    const Tree argument = expression(source.operands[position]);
    Variable& parameter = callee.variables.at(name);
    file_.widen(parameter, argument->type);
    node.children.push_back(convert_to_declared(argument, parameter.type,
                                                "argument '" + name + "' of " + signature.name,
                                                source.operands[position].place));
  }
  std::vector<Type> results;
  for (std::size_t position = 0; position < wanted; ++position) {
    const syntax::Declaration& result = signature.results[position];
    results.push_back(callee.variables.at(result.name).type);
    if (!results.back().is_known()) throw NotInferred{result.name, result.place};
  }
  if (wanted == 1) node.type = results[0];
  return {make(std::move(node)), results};
}

}  // namespace hoist::tym
