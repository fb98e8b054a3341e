#include <fmt/format.h>

#include <algorithm>

#include "checker.hpp"
#include "operators.hpp"

namespace hoist::mote::detail {
namespace {

bool breaks_out(const Tree& statement) {
  if (statement->kind == Kind::block || statement->kind == Kind::branch)
    return std::ranges::any_of(statement->children, breaks_out);
  return statement->kind == Kind::break_loop;
}

bool never_falls_through(const Tree& statement) {
  switch (statement->kind) {
    case Kind::block:
      return std::ranges::any_of(statement->children, never_falls_through);
    case Kind::branch:
      return never_falls_through(statement[1]) && never_falls_through(statement[2]);
    case Kind::while_loop:
      return is_literal(statement[0]) && statement[0]->integer != 0 && !breaks_out(statement[1]);
    default:
      return statement->kind == Kind::return_value;
  }
}

bool is_known_to_c_compiler(const Tree& value) {
  return !any_part(value, [](const Tree& part) {
    return !is_literal(part) && part->kind != Kind::list && part->kind != Kind::cast &&
           part->kind != Kind::foreign;
  });
}

/// A variable of a type that only C knows, such as `size_t`, may.
bool may_exceed_int(const Tree& value) {
  if (is_literal(value)) return value->integer != static_cast<std::int32_t>(value->integer);
  const Number* number = value->type.number();
  if (number == nullptr) return !value->type.element.empty();
  return number->bytes > 4 || (number->bytes == 4 && !number->is_signed);
}

}  // namespace

std::string element_named(const std::string& name) {
  return name == "boolean" ? "bool" : name == "None" ? "void" : name;
}

void require_rank(std::size_t rank, const Place& place) {
  if (rank > max_rank) throw InputError(place, fmt::format("an array has at most {} dimensions", max_rank));
}

void require_writable(const Tree& target) {
  if (target->kind == Kind::foreign) return;
  if (target->kind == Kind::index || target->kind == Kind::member) return require_writable(target[0]);
  if (target->kind != Kind::variable) {
    throw InputError(target->place, is_literal(target) ? "a constant cannot be changed"
                                                       : "only a variable or an element can be changed");
  }
  const std::string name = in_quotes(target->symbol->name);
  if (target->symbol->role == Role::counter)
    throw InputError(target->place, "the loop counter " + name + " cannot be changed");
  if (target->symbol->is_const) throw InputError(target->place, name + " is const, and cannot be changed");
}

Type BodyChecker::type(const Tree& syntax) {
  Type result{element_named(syntax->text), {}, (syntax->integer & ring_type_bit) != 0};
  if (result.number() == nullptr) program_.foreign_names.insert(result.element);
  require_rank(syntax->children.size(), syntax->place);
  for (const Tree& extent : syntax->children) {
    const std::int64_t length = constant(extent, "an array's size");
    if (length < 1) throw InputError(extent->place, "an array's size must be at least 1");
    if (length > max_elements / result.count()) {
      throw InputError(extent->place, fmt::format("an array has at most {} elements", max_elements));
    }
    result.shape.push_back(length);
  }
  return result;
}

Symbol& BodyChecker::declare(const Tree& declaration, Role role, Trees& statements) {
  const Place& place = declaration->place;
  Symbol symbol{role, declaration->text, scope_, type(declaration[0]), place};
  symbol.is_const = (declaration[0]->integer & const_type_bit) != 0;
  if (symbol.type.is_void()) throw InputError(declaration[0]->place, "a variable cannot be void");
  if (declaration[2]) symbol.address = constant(declaration[2], "an address");
  Tree value = declaration[1] ? expression(declaration[1]) : Tree();
  if (value) value = assigned_value(symbol.type, value, value->place);
  if (symbol.is_const && !value && !symbol.is_parameter() && !symbol.address) {
    throw InputError(place, "the constant " + in_quotes(symbol.name) + " needs a value");
  }
  if (value && !symbol.address && !symbol.type.is_ring) {
    const bool is_table = symbol.is_const && value->kind == Kind::list && is_known_to_c_compiler(value);
    const bool starts_so =
        is_literal(value) && !symbol.type.is_array() && (symbol.is_const || role == Role::global);
    if (is_table) symbol.role = Role::table;
    if (is_table || starts_so) symbol.value = std::exchange(value, {});
  }
  Symbol& added = program_.add(std::move(symbol));
  if (function_ != nullptr && !locals_.emplace(added.name, &added).second) {
    throw InputError({.place = place,
                      .message = in_quotes(added.name) + " is defined twice",
                      .notes = {{locals_.at(added.name)->place, "the other definition"}}});
  }
  if (value) statements.push_back(assignment(variable(added, place), value));
  return added;
}

Tree BodyChecker::body(const FunctionSyntax& syntax, std::optional<std::size_t> stage) {
  stage_ = stage;
  for (Symbol* parameter : function_->parameters) locals_.emplace(parameter->name, parameter);
  Tree checked = block(syntax.body);
  if (!function_->type.is_void() && !never_falls_through(checked)) {
    throw InputError(function_->place, in_quotes(function_->name) + " can end without returning a value");
  }
  return checked;
}

Tree BodyChecker::block(const Tree& syntax) {
  Trees statements;
  for (const Tree& child : syntax->children) statements.push_back(statement(child));
  return block_of(std::move(statements), syntax->place);
}

Tree BodyChecker::statement(const Tree& syntax) {
  switch (syntax->kind) {
    case Kind::declaration:
      return local_declaration(syntax);
    case Kind::assign:
      return assign(syntax);
    case Kind::evaluate:
      return call_statement(syntax[0]);
    case Kind::branch:
      return with_children(
          syntax, {as_condition(expression(syntax[0])), conditionally(syntax[1]), conditionally(syntax[2])});
    case Kind::while_loop: {
      Tree condition = as_condition(expression(syntax[0]));
      loops_.push_back({nullptr, std::nullopt, conditions_});
      Tree loop = with_children(syntax, {std::move(condition), conditionally(syntax[1])});
      loops_.pop_back();
      return loop;
    }
    case Kind::for_loop:
      return counted_loop(syntax);
    case Kind::return_value:
      return return_statement(syntax);
    default:
      if (loops_.empty())
        throw InputError(syntax->place,
                         in_quotes(std::string(syntax->place.text())) + " is not inside a loop");
      loops_.back().values.reset();
      return syntax;
  }
}

Tree BodyChecker::local_declaration(const Tree& syntax) {
  Trees statements;
  declare(syntax, Role::local, statements);
  return block_of(std::move(statements), syntax->place);
}

Tree BodyChecker::assign(const Tree& syntax) {
  Tree target = expression(syntax[0]);
  require_writable(target);
  Tree value = expression(syntax[1]);
  Trees statements;
  if (!syntax->text.empty()) {
    target = evaluated_once(target);
    for (; target->kind == Kind::with; target = Tree(target[1])) statements.push_back(target[0]);
    value = binary_operator(syntax->text, target, value, syntax->place);
  }
  statements.push_back(assignment(target, assigned_value(target->type, value, syntax->place)));
  return statements.size() == 1 ? statements[0] : block_of(std::move(statements), syntax->place);
}

/// The target of `x[f()] += 1`, after statements that store those of its subscripts that make calls.
Tree BodyChecker::evaluated_once(const Tree& target) {
  if (target->kind != Kind::index && target->kind != Kind::member) return target;
  Trees statements;
  Trees parts = target->children;
  parts[0] = evaluated_once(parts[0]);
  const auto is_call = [](const Tree& part) {
    return part->kind == Kind::call || part->kind == Kind::foreign_call;
  };
  if (parts.size() > 1 && any_part(parts[1], is_call)) parts[1] = program_.stored(convert(parts[1], "int"));
  for (Tree& part : parts) {
    for (; part->kind == Kind::with; part = Tree(part[1])) statements.push_back(part[0]);
  }
  if (statements.empty()) return target;
  return after(block_of(std::move(statements), target->place), with_children(target, std::move(parts)));
}

Tree BodyChecker::assigned_value(const Type& target, const Tree& value, const Place& place) {
  if (value->type.is_void() || target.is_array()) require_numeric(value);
  if (target.is_array() && target.number() == nullptr)
    throw InputError(place, "only C can fill " + target.to_string());
  // As in C, the literal of a matrix may be written flat.
  if (value->kind == Kind::list && target.is_array() && value->type.shape == std::vector{target.count()}) {
    return convert(
        make({Kind::list, value->place, value->children, {value->type.element, target.shape, false, true}}),
        target.element);
  }
  if (value->type.is_array() && value->type.shape != target.shape) {
    throw InputError(
        place, "shape mismatch: cannot assign " + value->type.to_string() + " to " + target.to_string());
  }
  return convert(value, target.element);
}

Tree BodyChecker::counted_loop(const Tree& syntax) {
  Trees parts;
  std::string element = "int";
  for (std::size_t index = 0; index < 3; ++index) {
    parts.push_back(integer_expression(syntax[index], "a bound of range"));
    if (may_exceed_int(parts.back())) element = "int64_t";
  }
  if (element == "int" && is_literal(parts[1]) && is_literal(parts[2])) {
    // The counter also takes the value after its last.
    const std::int64_t step = parts[2]->integer;
    const std::int64_t farthest = parts[1]->integer + step + (step > 0 ? -1 : 1);
    if (farthest != static_cast<std::int32_t>(farthest)) element = "int64_t";
  }
  for (std::size_t index = 0; index < 3; ++index) {
    parts[index] = convert(parts[index], element);
    // The end and the step are worked out once, whatever the body does.
    const bool is_fixed = is_literal(parts[index]) || (parts[index]->kind == Kind::variable &&
                                                       parts[index]->symbol->role == Role::counter);
    if (index > 0 && !is_fixed) parts[index] = program_.stored(parts[index]);
  }
  if (is_literal(parts[2]) && parts[2]->integer == 0)
    throw InputError(parts[2]->place, "the step of range cannot be 0");

  Symbol& counter = program_.add({Role::counter, syntax->text, scope_, {element}, syntax->place});
  loops_.push_back({&counter, std::nullopt, conditions_});
  if (element == "int" && std::ranges::all_of(parts, is_literal) && parts[2]->integer == 1 &&
      parts[0]->integer < parts[1]->integer) {
    loops_.back().values = {parts[0]->integer, parts[1]->integer};
  }
  Symbol* const hidden = std::exchange(locals_[counter.name], &counter);
  parts.push_back(block(syntax[3]));
  locals_[counter.name] = hidden;
  if (hidden == nullptr) locals_.erase(counter.name);
  loops_.pop_back();
  return make({Kind::for_loop, syntax->place, std::move(parts), {}, {}, &counter});
}

Tree BodyChecker::return_statement(const Tree& syntax) {
  for (Loop& loop : loops_) loop.values.reset();
  const Type& result = function_->type;
  if (syntax->children.empty() != result.is_void()) {
    throw InputError(syntax->place, in_quotes(function_->name) + " must return " +
                                        (result.is_void() ? "no value" : "a value"));
  }
  if (result.is_void()) return syntax;
  const Tree value = expression(syntax[0]);
  require_scalar(value, "the result");
  return with_children(syntax, {convert(value, result.element)});
}

}  // namespace hoist::mote::detail
