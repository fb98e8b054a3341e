#include <fmt/format.h>

#include "analysis.hpp"
#include "check/library.hpp"
#include "check/scope.hpp"

namespace hoist::tym {
namespace {

bool is_empty_literal(const syntax::Expression& source) {
  using Written = syntax::Expression::Kind;
  return (source.kind == Written::matrix && source.operands.empty()) ||
         (source.kind == Written::string && source.text.empty());
}

}  // namespace

Tree Checker::function() {
  const syntax::Function& source = *function_.syntax;
  for (const syntax::Declaration& parameter : source.parameters) defined_.insert(parameter.name);
  const Tree checked = body(source.body);
  const auto variables = [&](const std::vector<syntax::Declaration>& declarations) {
    Trees list;
    for (const syntax::Declaration& declaration : declarations) {
      attempt([&] { list.push_back(read(declaration.name, declaration.place)); });
    }
    return block(std::move(list));
  };
  line_ = file_.line_of(source.place);
  Node node =
      *make_statement(Kind::function, {variables(source.parameters), variables(source.results), checked});
  node.name = source.name;
  return make(std::move(node));
}

void Checker::attempt(const std::function<void()>& step) const {
  try {
    step();
  } catch (const NotInferred&) {
    if (is_final_) throw;
  } catch (const support::InputError&) {
    if (is_final_) throw;
  }
}

void Checker::enter(const Statement& source) {
  directives_ = source.directives;
  line_ = file_.line_of(source.place);
  subscript_ = {};
}

Tree Checker::make_statement(Kind kind, Trees children) const {
  return make({.kind = kind, .children = std::move(children), .line = line_});
}

/// The name cannot be a user's, since it starts with a digit.
Tree Checker::temporary(Type type) { return variable(std::to_string(++temporaries_), type); }

Tree Checker::keep(const Tree& value, Trees& out) {
  Tree kept = temporary(value->type);
  out.push_back(make_statement(Kind::assign, {kept, value}));
  return kept;
}

Tree Checker::body(const std::vector<Statement>& statements) {
  Trees out;
  for (const Statement& source : statements) {
    if (&statements == &function_.syntax->body) ++outer_statement_;
    enter(source);
    attempt([&] { statement(source, out); });
  }
  return block(std::move(out));
}

void Checker::statement(const Statement& source, Trees& out) {
  const std::vector<Expression>& parts = source.expressions;
  switch (source.kind) {
    case Statement::Kind::assign:
      if (parts.size() > 2 || parts[0].kind == Expression::Kind::ignored) return assign_results(source, out);
      if (parts[0].kind == Expression::Kind::apply && is_empty_literal(parts[1]))
        return out.push_back(deletion(parts[0], parts[1]));
      return out.push_back(assignment(parts[0], expression(parts[1]), parts[1].place));
    case Statement::Kind::update:
      return update(source, out);
    case Statement::Kind::evaluate: {
      const bool is_call =
          (parts[0].kind == Expression::Kind::apply || parts[0].kind == Expression::Kind::name) &&
          find_variable(parts[0].text) == nullptr;
      if (is_call && parts[0].text == "createArray") return out.push_back(create_array(parts[0]));
      return out.push_back(
          make_statement(Kind::evaluate, {is_call ? call(parts[0], 0).tree : expression(parts[0])}));
    }
    case Statement::Kind::if_:
      return out.push_back(branches(source, 0, nullptr));
    case Statement::Kind::switch_: {
      Tree subject = number(0);
      attempt([&] { subject = keep(expression(parts[0]), out); });
      return out.push_back(branches(source, 0, subject));
    }
    case Statement::Kind::while_:
    case Statement::Kind::do_until: {
      const bool tests_first = source.kind == Statement::Kind::while_;
      Tree test = number(0);
      if (tests_first) attempt([&] { test = condition(parts[0]); });
      const Tree repeated = loop_body(source);
      if (tests_first) return out.push_back(make_statement(Kind::while_, {test, repeated}));
      return out.push_back(make_statement(Kind::do_until, {repeated, truth_of(expression(parts[0]))}));
    }
    case Statement::Kind::for_:
      return out.push_back(for_loop(source));
    case Statement::Kind::break_:
      return out.push_back(make_statement(Kind::break_, {}));
    case Statement::Kind::continue_:
      return out.push_back(make_statement(Kind::continue_, {}));
    default:
      return out.push_back(make_statement(Kind::return_, {}));
  }
}

Tree Checker::loop_body(const Statement& source) {
  ++loop_depth_;
  Tree checked = body(source.body);
  --loop_depth_;
  enter(source);
  return checked;
}

Tree Checker::case_test(const Statement& branch, const Tree& subject) {
  Trees tests;
  for (const Tree& label : expressions(branch.expressions)) {
    tests.push_back(
        all_scalar(Trees{subject, label})
            ? native_call("eq", {subject, label})
            : runtime_call("matches_case", {convert(subject, untyped), convert(label, untyped)}, bool_type));
  }
  if (tests.size() > syntax::chain_limit) {
    throw support::InputError(branch.place,
                              fmt::format("this case has more than {} labels", syntax::chain_limit));
  }
  Tree any = tests[0];
  for (const Tree& test : std::span(tests).subspan(1))
    any = make({Kind::or_else, bool_type, "", {any, test}});
  return any;
}

/// The branches from `position` on, of an `if`, or of a `switch` on `subject`.
Tree Checker::branches(const Statement& source, std::size_t position, const Tree& subject) {
  if (position == source.body.size()) return block({});
  const Statement& branch = source.body[position];
  if (branch.expressions.empty()) return body(branch.body);
  enter(branch);
  Tree test = number(0);
  attempt([&] { test = subject ? case_test(branch, subject) : condition(branch.expressions[0]); });
  const Tree taken = body(branch.body);
  const Tree rest = branches(source, position + 1, subject);
  enter(branch);
  return make_statement(Kind::if_, {test, taken, rest->kind == Kind::block ? rest : block({rest})});
}

Tree Checker::for_loop(const Statement& source) {
  const Expression& values = source.expressions[1];
  Kind kind = Kind::for_range;
  Trees children;
  attempt([&] {
    const Tree array = expression(values);
    const Tree& range = array->kind == Kind::convert ? array->children[0] : array;
    const bool is_range = values.kind == Expression::Kind::range;
    if (is_range) children = range_bounds(range->children);
    if (children.empty()) {
      kind = Kind::for_columns;
      children = {array};
    }
    const bool is_row = is_range || (array->kind == Kind::matrix && array->number == 1);
    children.insert(children.begin(),
                    target(source.expressions[0], is_row ? array->type.scalar() : array->type));
  });
  children.push_back(loop_body(source));
  return make_statement(kind, std::move(children));
}

/// The variable that `source` names, about to be given a value of type `assigned`.
Tree Checker::target(const Expression& source, Type assigned) {
  file_.widen(function_.variables.at(source.text), assigned);
  defined_.insert(source.text);
  return read(source.text, source.place);
}

/// The element or slice that `source` names, about to be given values of type `stored`.
Tree Checker::part(const Expression& source, Type stored) {
  const Variable& known = function_.variables.at(source.text);
  if (known.is_declared && known.type.is_scalar()) {
    throw support::InputError(
        source.place, fmt::format("type error: '{}' is {}, so it has no elements to assign to", source.text,
                                  type_name(known.type)));
  }
  if (!known.type.is_known() && !stored.is_known()) throw NotInferred{source.text, source.place};
  // As in Octave, an array keeps its class, but a bool one takes the other's and a real one may become float.
  // An untyped value could be complex.
  const Element held = known.type.element;
  const bool adopts =
      stored.is_known() && (held == Element::unknown || held == Element::logical || stored.is_untyped() ||
                            (held == Element::real && stored.element == Element::single));
  return indexed(target(source, adopts ? stored.array() : known.type.array()), source);
}

Tree Checker::store(const Tree& part, const Tree& value, const support::Place& value_place) const {
  const Type array = part->children[0]->type;
  const Type wanted = value->type.is_scalar() ? array.scalar() : array;
  const Tree converted = convert_to_declared(value, wanted, "'" + part->name + "'", value_place);
  if (part->kind == Kind::element && wanted.is_scalar())
    return make_statement(Kind::store, {part, converted});
  Node slice = *part;
  slice.kind = Kind::slice;
  return make_statement(Kind::store_slice, {make(std::move(slice)), converted});
}

/// `x(i) = []`, or `x(i) = ''`.
Tree Checker::deletion(const Expression& source, const Expression& literal) {
  Node removed = *part(source, {});
  removed.kind = Kind::slice;
  const char* const value = literal.kind == Expression::Kind::string ? "text_deletion" : "deletion";
  return make_statement(Kind::store_slice, {make(std::move(removed)), runtime_call(value, {}, untyped)});
}

Tree Checker::assignment(const Expression& source, const Tree& value, const support::Place& value_place) {
  if (source.kind == Expression::Kind::apply) return store(part(source, value->type), value, value_place);
  const Tree assigned = target(source, value->type);
  return make_statement(Kind::assign, {assigned, convert_to_declared(value, assigned->type,
                                                                     "'" + source.text + "'", value_place)});
}

void Checker::update(const Statement& source, Trees& out) {
  const Expression& left = source.expressions[0];
  const Expression& right = source.expressions[1];
  if (left.kind == Expression::Kind::name) {
    return out.push_back(
        assignment(left, apply_operator(source.text, expressions(source.expressions)), right.place));
  }
  const Tree operand = expression(right);
  Node updated = *part(left, apply_operator(source.text, {expression(left), operand})->type);
  for (Tree& subscript : std::span(updated.children).subspan(1)) {
    if (subscript->kind != Kind::colon && !is_harmless(subscript)) subscript = keep(subscript, out);
  }
  out.push_back(store(make(updated), apply_operator(source.text, {make(updated), operand}), right.place));
}

void Checker::assign_results(const Statement& source, Trees& out) {
  const Expression& right = source.expressions.back();
  const std::size_t wanted = source.expressions.size() - 1;
  if ((right.kind != Expression::Kind::apply && right.kind != Expression::Kind::name) ||
      find_variable(right.text) != nullptr) {
    throw support::InputError(right.place, "only a call of a function has several results");
  }
  const Call made = call(right, wanted);
  if (wanted == 1) return out.push_back(make_statement(Kind::evaluate, {made.tree}));
  Trees children{made.tree};
  for (const Type type : made.results)
    children.push_back(temporary(made.tree->kind == Kind::call ? type : untyped));
  out.push_back(make_statement(Kind::assign_results, children));
  for (std::size_t position = 0; position < wanted; ++position) {
    const Expression& left = source.expressions[position];
    if (left.kind == Expression::Kind::ignored) continue;
    const Tree result = convert(children[position + 1], made.results[position], "a result of " + right.text);
    out.push_back(assignment(left, result, left.place));
  }
}

Tree Checker::create_array(const Expression& source) {
  if (source.operands.size() < 2 || source.operands[0].kind != Expression::Kind::name) {
    throw support::InputError(source.place, "createArray takes a variable and its sizes");
  }
  const Expression& name = source.operands[0];
  const Variable& known = function_.variables.at(name.text);
  if (known.is_declared && !known.type.is_array) {
    throw support::InputError(
        name.place, fmt::format("type error: '{}' is {}, not an array", name.text, type_name(known.type)));
  }
  Trees sizes;
  for (const Expression& size : std::span(source.operands).subspan(1)) {
    sizes.push_back(convert_to_declared(expression(size), real_type, "a size", size.place));
  }
  if (sizes.size() == 1) sizes.insert(sizes.begin(), number(1));
  const Type type = known.is_declared ? known.type : real_type.array();
  return assignment(name,
                    runtime_call(directives_.no_init_vars ? "unfilled_array" : "zeroed_array", sizes, type),
                    source.place);
}

}  // namespace hoist::tym
