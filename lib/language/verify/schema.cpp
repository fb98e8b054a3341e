#include "schema.hpp"

#include <algorithm>

#include "expansion.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::soundness {
namespace {

using Role = Unknown::Role;

bool has_unknown(const Schema& schema, term::Symbol name) {
  return std::ranges::any_of(schema.unknowns, [&](const Unknown& unknown) {
    return unknown.name == name && (unknown.role == Role::variable || unknown.role == Role::size);
  });
}

void note_constants(const Term& term, Schema& schema) {
  term::for_each_subterm(term, [&](const Term& part, std::uint32_t) {
    const bool is_number =
        part.is(term::Kind::integer) || part.is(term::Kind::big_integer) || part.is(term::Kind::real);
    if (is_number && std::ranges::count(schema.constants, part) == 0)
      schema.constants.push_back(part.with_attributes({}));
    return true;
  });
}

void note_sizes(const Term& declared, Schema& schema) {
  for (const Term* type = &declared; type->name() == "array" && type->arity() == 2; type = &(*type)[1]) {
    term::for_each_subterm((*type)[0], [&](const Term& part, std::uint32_t) {
      if (!part.is_symbol() || has_unknown(schema, part.symbol())) return true;
      const TypeId size = schema.types.of_variable(part.symbol());
      schema.types.unify(size, schema.types.make(Type::Kind::size));
      schema.unknowns.push_back({.role = Role::size, .name = part.symbol(), .type = size});
      return true;
    });
  }
}

/// Types both sides together, and lists the unknowns after the rule's parameters.
void complete(Schema& schema, const Term& right) {
  std::vector<TypeId> scope;
  for (const Unknown& parameter : schema.unknowns) scope.push_back(parameter.type);
  TypeId type = schema.types.infer(schema.before, scope);
  schema.types.unify(type, schema.types.infer(right, scope));
  for (const Term* lambda = &schema.before; lambda->is(term::Kind::lambda); lambda = &(*lambda)[0]) {
    if (lambda->parameter_type()) note_sizes(lambda->parameter_type(), schema);
  }
  schema.types.finish();

  static_cast<void>(has_part(schema.before, [&](const Term& part) {
    if (part.is(term::Kind::meta) && !has_unknown(schema, part.symbol())) {
      schema.unknowns.push_back(
          {.name = part.symbol(), .type = schema.types.of_variable(part.symbol()), .arity = part.arity()});
    }
    return false;
  }));
  const Term* lambda = &schema.before;
  for (; schema.types[type].kind == Type::Kind::function; type = schema.types[type].second) {
    schema.unknowns.push_back(
        {.role = Role::argument, .type = schema.types[type].first, .declared = lambda->parameter_type()});
    if (lambda->is(term::Kind::lambda)) lambda = &(*lambda)[0];
  }
  note_constants(schema.before, schema);
  note_constants(right, schema);
}

std::vector<std::int64_t> declared_lengths(const Term& declared, const Schema& schema,
                                           std::span<const Term> values) {
  std::vector<term::Symbol> sizes;
  for (const Unknown& unknown : schema.unknowns) {
    if (unknown.role == Role::size) sizes.push_back(unknown.name);
  }
  std::vector<std::int64_t> lengths;
  for (const Term* type = &declared; *type && type->name() == "array" && type->arity() == 2;
       type = &(*type)[1]) {
    const auto length = evaluate_constant(fill_in(symbols_to_variables((*type)[0], sizes), schema, values));
    if (!length || !length->is(term::Kind::integer) || length->as_integer() < 1)
      out_of_range("a declared size has no value");
    lengths.push_back(length->as_integer());
  }
  return lengths;
}

Term draw_variable(const Unknown& unknown, const Types& types, Generator& generator) {
  const Type& type = types[unknown.type];
  const bool is_size = type.kind == Type::Kind::size;
  if (unknown.range) return generator.between(unknown.range[0], unknown.range[1]);
  if (unknown.guard == "isString" && type.kind != Type::Kind::string) return Term::string("a");
  if (unknown.guard == "isList" && type.kind != Type::Kind::array)
    return Term::list({generator.value(unknown.type)});
  if (unknown.guard == "isInt") return generator.number(is_size ? type.kind : Type::Kind::integer);
  if (unknown.guard == "isFloat") return generator.number(Type::Kind::real);
  if (unknown.guard == "isNumber")
    return generator.number(type.is_number() ? type.kind : Type::Kind::variable);
  return unknown.arity == 0 ? generator.value(unknown.type) : generator.value(unknown.type, {});
}

}  // namespace

Schema schema_of_pattern(const Statement& statement, const Meanings& meanings, Random& random,
                         std::size_t depth) {
  const Definition& rule = *statement.rule;
  Expansion expansion = expand(statement, meanings, random, depth);
  Schema schema{.before = expansion.left, .types = Types(meanings), .drawn = std::move(expansion.drawn)};
  for (const std::string& name : rule.parameters) {
    schema.unknowns.push_back(
        {.role = Role::parameter, .name = term::Symbol(name), .type = schema.types.make()});
  }
  complete(schema, expansion.right);
  for (Unknown& unknown : schema.unknowns) {
    if (unknown.role != Role::variable) continue;
    unknown.guard = expansion.guards[unknown.name];
    unknown.range = expansion.ranges[unknown.name];
  }
  for (const Condition& condition : rule.conditions) {
    const Term& test = condition.value;
    note_constants(test, schema);
    if (condition.pattern || test.arity() != 1 || !test[0].is(term::Kind::meta)) continue;
    const auto unknown = std::ranges::find(schema.unknowns, test[0].symbol(), &Unknown::name);
    if (unknown != schema.unknowns.end() && unknown->guard.empty()) unknown->guard = test.name();
  }
  return schema;
}

Schema schema_of_step(const Term& before, const Term& after, const Meanings& meanings) {
  // `f(x)` is any function of any value; `fold(x)` is somebody's symbol, and needs a meaning.
  constexpr std::size_t longest_function_name = 2;
  std::vector<term::Symbol> free;
  term::for_each_subterm(before, [&](const Term& part, std::uint32_t) {
    const bool is_free =
        part.is(term::Kind::call) && !part.has_attributes() && meanings.find(part) == nullptr;
    if (is_free && (part.arity() == 0 || part.name().size() <= longest_function_name))
      free.push_back(part.symbol());
    return true;
  });
  for (const Term* lambda = &before; lambda->is(term::Kind::lambda); lambda = &(*lambda)[0]) {
    Schema sizes{.types = Types(meanings)};
    if (lambda->parameter_type()) note_sizes(lambda->parameter_type(), sizes);
    for (const Unknown& size : sizes.unknowns) free.push_back(size.name);
  }
  Schema schema{symbols_to_variables(before, free), symbols_to_variables(after, free), Types(meanings)};
  complete(schema, schema.after);
  return schema;
}

std::vector<Term> draw_values(const Schema& schema, Generator& generator) {
  std::vector<Term> values;
  for (const Unknown& unknown : schema.unknowns) {
    if (unknown.role == Role::size) {
      values.push_back(Term::integer(generator.length()));
    } else if (unknown.role == Role::argument) {
      values.push_back(generator.value(unknown.type, declared_lengths(unknown.declared, schema, values)));
    } else {
      values.push_back(draw_variable(unknown, schema.types, generator));
    }
  }
  return values;
}

Term fill_in(const Term& term, const Schema& schema, std::span<const Term> values) {
  const auto parameters =
      static_cast<std::size_t>(std::ranges::count(schema.unknowns, Role::parameter, &Unknown::role));
  std::function<Term(const Term&, std::uint32_t)> fill = [&](const Term& part, std::uint32_t /*depth*/) {
    for (std::size_t i = parameters; part.is(term::Kind::meta) && i < values.size(); ++i) {
      if (schema.unknowns[i].name != part.symbol()) continue;
      const Term* body = &values[i];
      std::size_t opened = 0;
      for (; opened < part.arity() && body->is(term::Kind::lambda); ++opened) body = &(*body)[0];
      Term value = Term::apply(term::instantiate(*body, part.children().first(opened)),
                               part.children().subspan(opened));
      for (const Term& attribute : part.attributes())
        value = value.with_attribute(attribute.symbol(), term::replace_parts(attribute[0], fill));
      return value;
    }
    return Term();
  };
  const Term filled = term::replace_parts(term, fill);
  return term::instantiate(filled, values.first(parameters));
}

Term symbols_to_variables(const Term& term, std::span<const term::Symbol> symbols) {
  std::vector<Term> children;
  for (const Term& child : term.children()) children.push_back(symbols_to_variables(child, symbols));
  if (term.is(term::Kind::call) && std::ranges::count(symbols, term.symbol()) != 0) {
    return Term::apply(Term::meta(term.symbol()).with_attributes(term.attributes()), children);
  }
  return term.arity() == 0 ? term : term.rebuild(children);
}

}  // namespace hoist::pack::soundness
