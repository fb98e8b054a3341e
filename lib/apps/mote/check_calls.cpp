#include <fmt/format.h>

#include <algorithm>

#include "checker.hpp"
#include "hoist/support/nearest_name.hpp"
#include "operators.hpp"

namespace hoist::mote::detail {
namespace {

void require_count(const std::string& name, std::size_t wanted, std::size_t given, const Place& place) {
  if (wanted == given) return;
  throw InputError(place, fmt::format("{} takes {}{}, not {}", in_quotes(name), wanted,
                                      wanted == 1 ? " argument" : " arguments", given));
}

bool holds_address(const std::string& type) {
  return type == "uint64_t" || type == "int64_t" || type == "uint32_t" || type == "long" ||
         type == "uintptr_t";
}

Tree cast_call(const std::string& element, const Tree& value, const Place& place) {
  const bool takes_address = value->type.is_array() && base_of(value) != nullptr && holds_address(element);
  if (!takes_address && value->kind != Kind::address && element != "uintptr_t")
    return explicit_cast(value, element);
  if (!takes_address) require_scalar(value, "an address");
  const Tree pointer = takes_address ? address_of(value) : value;
  return explicit_cast(make({Kind::cast, place, {pointer}, {"uintptr_t"}}), element);
}

Tree array_function(const std::string& name, const Tree& array, const Place& place) {
  if (!array->type.is_array())
    throw InputError(array->place, in_quotes(name) + " needs an array, not " + array->type.to_string());
  const std::vector<std::int64_t>& shape = array->type.shape;
  if (name == "len") return integer_literal(shape.front(), place);
  require_numeric(array);
  const std::size_t rank = name == "transpose" ? 2 : name == "argmax" ? 1 : shape.size();
  if (shape.size() != rank) {
    throw InputError(array->place, fmt::format("shape mismatch: {} needs a {}, not {}", in_quotes(name),
                                               rank == 1 ? "vector" : "matrix", array->type.to_string()));
  }
  if (name == "transpose")
    return make({Kind::transpose, place, {array}, {array->type.element, {shape[1], shape[0]}}});
  const std::string element = name == "argmax" ? "int" : common_element(array->type, array->type);
  return make({Kind::reduce, place, {array}, {element}, name});
}

}  // namespace

Tree BodyChecker::call_statement(const Tree& syntax) {
  if (syntax->kind == Kind::apply) {
    const Tree& callee = syntax[0];
    if (callee->kind == Kind::name && callee->text == "next") return next(syntax);
    if (callee->text == "push" && find(callee) == nullptr) {
      Trees values = arguments(syntax);
      if (callee->kind == Kind::member) values.insert(values.begin(), expression(callee[0]));
      if (!values.empty() && values[0]->type.is_array())
        return push(values[0], {values.begin() + 1, values.end()}, syntax->place);
    }
    const Tree value = call(syntax);
    if (value->kind == Kind::call || value->kind == Kind::foreign_call)
      return make({Kind::evaluate, syntax->place, {value}});
  }
  throw InputError(syntax->place, "this value is not used", "assign it to a variable");
}

Trees BodyChecker::arguments(const Tree& syntax) {
  Trees values;
  for (std::size_t index = 1; index < syntax->children.size(); ++index)
    values.push_back(expression(syntax[index]));
  return values;
}

Tree BodyChecker::call(const Tree& syntax) {
  const Tree& callee = syntax[0];
  const Place& place = syntax->place;
  if (callee->kind == Kind::name && callee->text == "next") throw InputError(place, "next(…) gives no value");
  if (const Symbol* function = find(callee); function != nullptr && function->role == Role::function) {
    return make(
        {Kind::call, place, passed(*function, arguments(syntax), place), function->type, {}, function});
  }
  Trees values = arguments(syntax);
  if (callee->kind == Kind::name) {
    // A variable named `sum` or `max` does not hide the function.
    if (Tree value = built_in(callee->text, values, place)) return value;
    if (find(callee) == nullptr) {
      program_.foreign_names.insert(callee->text);
      const std::string near = support::did_you_mean(callee->text, checker_.visible_names(module_));
      if (program_.headers.empty() && callee->text.size() > 6 && !near.empty()) {
        checker_.warn(place, in_quotes(callee->text) + " is left to C; " + near);
      }
      return foreign_call(make({Kind::foreign, place, {}, {}, callee->text}), std::move(values));
    }
  }
  const Tree target = expression(callee);
  if (target->type.number() != nullptr || target->type.is_array() || target->kind == Kind::string) {
    throw InputError(place, target->type.to_string() + " is not a function");
  }
  return foreign_call(target, std::move(values));
}

/// Nothing if `name` is not built in.
Tree BodyChecker::built_in(const std::string& name, Trees values, const Place& place) {
  const std::string element = element_named(name);
  const bool is_extreme = name == "min" || name == "max";
  if (find_number(element) != nullptr || name == "uintptr_t") {
    require_count(name, 1, values.size(), place);
    return cast_call(element, values[0], place);
  }
  if (name == "len" || name == "sum" || name == "argmax" || name == "transpose" ||
      (is_extreme && values.size() == 1)) {
    require_count(name, 1, values.size(), place);
    return array_function(name, values[0], place);
  }
  if (math_arity(name) == 0) return {};
  require_count(name, math_arity(name), values.size(), place);
  return math_function(name, std::move(values), place);
}

Tree BodyChecker::foreign_call(const Tree& callee, Trees values) {
  const std::string name = callee->kind == Kind::foreign ? callee->text : "";
  if (const std::optional<std::size_t> position = format_position(name)) fit_to_format(values, *position);
  values.insert(values.begin(), callee);
  return make({Kind::foreign_call,
               callee->place,
               std::move(values),
               {name == "rand" || name == "getchar" ? "int" : ""}});
}

Trees BodyChecker::passed(const Symbol& function, Trees values, const Place& place) {
  require_count(function.full_name(), function.parameters.size(), values.size(), place);
  for (std::size_t index = 0; index < values.size(); ++index) {
    Symbol& parameter = *function.parameters[index];
    Tree& value = values[index];
    const Symbol* base = value->type.is_array() ? base_of(value) : nullptr;
    const bool by_reference = base != nullptr && (parameter.type.is_ring || !value->type.is_ring);
    const bool same_shape = value->type.shape == parameter.type.shape;
    const bool goes_to_c =
        parameter.type.number() == nullptr && !parameter.type.is_array() && !value->type.is_array();
    if (goes_to_c) continue;
    if (!same_shape || (parameter.type.is_ring && !value->type.is_ring) ||
        (by_reference && value->type.element != parameter.type.element)) {
      throw InputError(
          {.place = value->place,
           .message = fmt::format("{} mismatch: {} takes {} here, not {}",
                                  std::string(same_shape ? "type" : "shape"), in_quotes(function.full_name()),
                                  parameter.type.to_string(), value->type.to_string()),
           .notes = {{parameter.place, "the parameter"}}});
    }
    if (by_reference) {
      parameter.arguments.push_back(base);
    } else {
      if (parameter.type.is_array() && parameter.type.number() == nullptr)
        throw InputError(value->place, "only a variable can be passed for " + parameter.type.to_string());
      value = convert(value, parameter.type.element);
    }
  }
  return values;
}

Tree BodyChecker::next(const Tree& syntax) {
  Trees values;
  Tree choice;
  for (std::size_t index = 1; index < syntax->children.size(); ++index) {
    if (syntax[index]->kind == Kind::keyword && syntax[index]->text == "to" && !choice) {
      choice = syntax[index][0];
    } else {
      values.push_back(expression(syntax[index]));
    }
  }
  // Outside the pipeline it is marked, and is an error only if something calls the function.
  if (!stage_)
    return make({.kind = Kind::next,
                 .place = syntax->place,
                 .children = std::move(values),
                 .integer = next_outside_stage});
  const std::optional<std::size_t> target = chosen_stage(choice);
  if (!target) {
    if (!values.empty())
      checker_.warn(syntax->place, "no stage follows this one, so nothing receives these arguments");
    return make({Kind::next, syntax->place});
  }
  const Symbol& stage = checker_.stage(*target);
  return make({Kind::next, syntax->place, passed(stage, std::move(values), syntax->place), {}, {}, &stage});
}

std::optional<std::size_t> BodyChecker::chosen_stage(const Tree& choice) {
  const std::vector<std::size_t>& successors = checker_.application().stages[*stage_].successors;
  if (!choice) return successors.empty() ? std::nullopt : std::optional(successors.front());
  const bool is_full = choice->kind == Kind::member && choice[0]->kind == Kind::name;
  if (!is_full && choice->kind != Kind::name)
    throw InputError(choice->place, "a stage is written as module.function");
  const std::string wanted = is_full ? choice[0]->text + "." + choice->text : choice->text;
  std::string candidates;
  std::optional<std::size_t> found;
  for (const std::size_t index : successors) {
    const Symbol& stage = checker_.stage(index);
    candidates += (candidates.empty() ? "it can be followed by " : " or ") + stage.full_name();
    if (wanted != (is_full ? stage.full_name() : stage.scope)) continue;
    if (found)
      throw InputError(choice->place,
                       "more than one stage after " + in_quotes(scope_) + " is " + in_quotes(wanted));
    found = index;
  }
  if (!found)
    throw InputError(choice->place,
                     "unknown stage: " + in_quotes(wanted) + " does not follow " + in_quotes(scope_),
                     candidates);
  return found;
}

Tree BodyChecker::push(const Tree& ring, const Trees& values, const Place& place) {
  if (!ring->type.is_ring)
    throw InputError(ring->place, "'push' needs a ring, not " + ring->type.to_string(),
                     "declare it as in 'float ring[100]'");
  require_count("push", 1, values.size(), place);
  require_writable(ring);
  const Tree oldest = element_of(ring, integer_literal(0, place));
  return block_of({assignment(oldest, assigned_value(oldest->type, values[0], values[0]->place)),
                   make({Kind::advance, place, {ring}})},
                  place);
}

}  // namespace hoist::mote::detail
