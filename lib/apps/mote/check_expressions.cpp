#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "checker.hpp"
#include "hoist/support/nearest_name.hpp"
#include "operators.hpp"

namespace hoist::mote::detail {
namespace {

bool looks_like_c_library_name(const std::string& name) {
  const bool is_macro = name.size() > 2 && std::ranges::none_of(name, [](char letter) {
                          return letter >= 'a' && letter <= 'z';
                        });
  return is_macro || name == "stdin" || name == "stdout" || name == "stderr";
}

}  // namespace

Tree BodyChecker::expression(const Tree& syntax) {
  switch (syntax->kind) {
    case Kind::name:
    case Kind::member:
      return named_value(syntax);
    case Kind::index:
      return subscript(syntax);
    case Kind::list:
      return list(syntax);
    case Kind::unary:
      return unary_operator(syntax->text, expression(syntax[0]), syntax->place);
    case Kind::binary: {
      const Tree left = expression(syntax[0]);
      return binary_operator(syntax->text, left,
                             is_short_circuit(syntax) ? conditionally(syntax[1]) : expression(syntax[1]),
                             syntax->place);
    }
    case Kind::select:
      return select(syntax);
    case Kind::address:
      return address(syntax);
    case Kind::apply: {
      Tree value = call(syntax);
      if (value->kind != Kind::call) return value;
      require_numeric(value);
      // Each call gets a statement of its own, which fixes the order that the lifetimes rely on.
      return program_.stored(value);
    }
    case Kind::keyword:
      throw InputError(syntax->place, "arguments cannot be passed by name");
    default:
      return syntax;
  }
}

Tree BodyChecker::conditionally(const Tree& syntax) {
  ++conditions_;
  Tree checked = syntax->kind == Kind::block ? block(syntax) : expression(syntax);
  --conditions_;
  return checked;
}

Tree BodyChecker::integer_expression(const Tree& syntax, const std::string& what) {
  Tree value = expression(syntax);
  require_scalar(value, what);
  if (value->type.is_real())
    throw InputError(value->place, what + " must be an integer, not " + value->type.to_string(),
                     "convert it with int(…)");
  return value;
}

std::int64_t BodyChecker::constant(const Tree& syntax, const std::string& what) {
  const Tree value = integer_expression(syntax, what);
  if (value->kind != Kind::integer)
    throw InputError(syntax->place, what + " must be a constant", "declare it as in 'N: const int = 60'");
  return value->integer;
}

/// The symbol of `name` or `module.name`; null for anything else.
Symbol* BodyChecker::find(const Tree& syntax) {
  if (syntax->kind == Kind::name) {
    const auto local = locals_.find(syntax->text);
    return local != locals_.end() ? local->second : checker_.find(module_, syntax->text);
  }
  if (syntax->kind != Kind::member || syntax[0]->kind != Kind::name || find(syntax[0]) != nullptr)
    return nullptr;
  const std::string& prefix = syntax[0]->text;
  ModuleScope* module = checker_.imported(module_, prefix);
  if (module == nullptr) {
    if (checker_.application().modules.contains(prefix)) {
      throw InputError(syntax[0]->place, "module " + in_quotes(prefix) + " is not imported here",
                       "add 'import " + prefix + "'");
    }
    return nullptr;
  }
  if (Symbol* symbol = checker_.find(*module, syntax->text)) return symbol;
  throw InputError(syntax->place, "module " + in_quotes(prefix) + " has no " + in_quotes(syntax->text),
                   support::did_you_mean(syntax->text, checker_.visible_names(*module)));
}

Tree BodyChecker::named_value(const Tree& syntax) {
  if (const Symbol* symbol = find(syntax)) {
    if (symbol->role == Role::function)
      throw InputError(syntax->place, in_quotes(symbol->name) + " is a function, not a value");
    if (!symbol->is_const || !symbol->value || symbol->role == Role::table)
      return variable(*symbol, syntax->place);
    Node literal = *symbol->value;
    literal.place = syntax->place;
    return make(std::move(literal));
  }
  if (syntax->kind == Kind::name) return foreign_name(syntax);
  const Tree object = expression(syntax[0]);
  if (object->type.number() != nullptr || object->type.is_array() || object->kind == Kind::string) {
    throw InputError(syntax->place, object->type.to_string() + " has no member " + in_quotes(syntax->text));
  }
  return with_children(syntax, {object});
}

Tree BodyChecker::foreign_name(const Tree& syntax) {
  const std::string& name = syntax->text;
  // Strict C99 does not have it.
  if (name == "M_PI")
    return make({.kind = Kind::real,
                 .place = syntax->place,
                 .type = {"double", {}, false, true},
                 .real = std::numbers::pi});
  if (program_.headers.empty() && !looks_like_c_library_name(name)) {
    std::vector<std::string> names = checker_.visible_names(module_);
    for (const auto& local : locals_) names.push_back(local.first);
    const std::string near = support::did_you_mean(name, names);
    throw InputError(
        syntax->place, "unknown name " + in_quotes(name),
        near.empty() ? "declare it, as in '" + name + ": float', or name its C header in config.json" : near);
  }
  program_.foreign_names.insert(name);
  return make({Kind::foreign, syntax->place, {}, {name == "RAND_MAX" ? "int" : ""}, name});
}

Tree BodyChecker::subscript(const Tree& syntax) {
  const Tree array = expression(syntax[0]);
  const Tree index = integer_expression(syntax[1], "an index");
  if (array->type.is_array()) {
    check_range(array, index);
    return element_of(array, index);
  }
  if (array->type.number() != nullptr) {
    throw InputError(index->place, "too many indices: " + array->type.to_string() + " is not an array");
  }
  return make({Kind::index, syntax->place, {array, index}});
}

void BodyChecker::check_range(const Tree& array, const Tree& index) {
  const std::int64_t length = array->type.shape.front();
  const auto complaint = [&](std::int64_t value) {
    return fmt::format("index {} is out of range for {}", value, array->type.to_string());
  };
  if (is_literal(index) && (index->integer < 0 || index->integer >= length)) {
    throw InputError(index->place, complaint(index->integer),
                     "the indices are 0 to " + std::to_string(length - 1));
  }
  const bool is_shifted = index->kind == Kind::binary && (index->text == "+" || index->text == "-") &&
                          is_literal(index[1]) && index[1]->type.element == "int";
  const Tree& counter = is_shifted ? index[0] : index;
  for (const Loop& loop : loops_) {
    if (counter->kind != Kind::variable || loop.counter != counter->symbol || !loop.values ||
        loop.conditions != conditions_)
      continue;
    const std::int64_t shift = !is_shifted ? 0 : index->text == "+" ? index[1]->integer : -index[1]->integer;
    for (const std::int64_t value : {loop.values->lower + shift, loop.values->upper - 1 + shift}) {
      if (value < 0 || value >= length)
        checker_.warn(index->place, complaint(value) + ", and the loop reaches it");
    }
  }
}

Tree BodyChecker::list(const Tree& syntax) {
  if (syntax->children.empty()) throw InputError(syntax->place, "an array cannot be empty");
  Trees elements;
  std::optional<std::vector<std::int64_t>> row;
  for (const Tree& child : syntax->children) {
    const Tree item = expression(child);
    if (item->kind != Kind::list) require_scalar(item, "an element of a list");
    if (row && *row != item->type.shape)
      throw InputError(item->place, "shape mismatch: this row differs in length from the first");
    row = item->type.shape;
    if (item->kind == Kind::list) {
      elements.insert(elements.end(), item->children.begin(), item->children.end());
    } else {
      elements.push_back(item);
    }
  }
  Type type = elements.front()->type;
  for (const Tree& element : elements) {
    const bool is_weak =
        (type.is_weak || element->type.is_weak) && !type.is_firm_real() && !element->type.is_firm_real();
    type = {common_element(type, element->type), {}, false, is_weak};
  }
  if (type.element.empty()) type = {"double", {}, false, true};
  type.shape = *row;
  type.shape.insert(type.shape.begin(), static_cast<std::int64_t>(syntax->children.size()));
  require_rank(type.shape.size(), syntax->place);
  return make({Kind::list, syntax->place, std::move(elements), std::move(type)});
}

Tree BodyChecker::select(const Tree& syntax) {
  Trees parts = {as_condition(expression(syntax[0])), conditionally(syntax[1]), conditionally(syntax[2])};
  if (parts[1]->kind == Kind::string && parts[2]->kind == Kind::string)
    return make({Kind::select, syntax->place, parts, parts[1]->type});
  const bool is_one_c_type =
      parts[1]->type.number() == nullptr && parts[1]->type.element == parts[2]->type.element;
  const std::string element =
      is_one_c_type ? parts[1]->type.element : common_element(parts[1]->type, parts[2]->type);
  for (std::size_t side = 1; side <= 2; ++side) {
    require_scalar(parts[side], "each side of 'if … else'");
    parts[side] = convert(parts[side], element);
  }
  if (is_literal(parts[0])) return parts[parts[0]->integer != 0 ? 1 : 2];
  return make({Kind::select, syntax->place, std::move(parts), {element}});
}

Tree BodyChecker::address(const Tree& syntax) {
  const Tree operand = expression(syntax[0]);
  const bool is_place = base_of(operand) != nullptr || operand->kind == Kind::member ||
                        operand->kind == Kind::foreign ||
                        (operand->kind == Kind::index && !operand[0]->type.is_array());
  if (!is_place) throw InputError(syntax->place, "only a variable or an element has an address");
  if (operand->kind == Kind::variable && operand->symbol->role == Role::counter) require_writable(operand);
  return with_children(syntax, {operand});
}

}  // namespace hoist::mote::detail
