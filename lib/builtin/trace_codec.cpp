#include <hoist/builtin/term_codec.hpp>

#include <algorithm>
#include <array>
#include <cctype>

#include <hoist/support/diagnostic.hpp>
#include <hoist/term/parser.hpp>
#include <hoist/term/printer.hpp>

namespace hoist::trace {
namespace {

using term::Kind;
using term::Symbol;

enum TermPrecedence : std::uint32_t { binder_level, sum_level, product_level, negation_level };

/// A lambda's `data` is this, then its parameter's type if it has one.
constexpr std::string_view lambda_data = "fun ";

/// `neg` stays a call: a form does not depend on its children, and `-1` would read as a literal.
Form describe_call(const Term& term) {
  struct Infix {
    Symbol symbol;
    std::string_view sign;
    std::uint32_t precedence;
  };
  static const std::array<Infix, 4> infixes = {{{Symbol("add"), "+", sum_level},
                                                {Symbol("sub"), "-", sum_level},
                                                {Symbol("mul"), "*", product_level},
                                                {Symbol("div"), "/", product_level}}};

  Form form{.label = std::string(term.name())};
  for (const Infix& infix : infixes) {
    if (term.is(infix.symbol, 2)) return Form::infix(form.label, infix.sign, infix.precedence);
  }
  const auto is_plain = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  if (form.label.empty() || std::isdigit(static_cast<unsigned char>(form.label[0])) != 0 ||
      !std::ranges::all_of(form.label, is_plain)) {
    form.text = {term::print(Term::call(term.symbol()))};
  }
  return form;
}

Form describe_lambda(const Term& term) {
  const Term& type = term.parameter_type();
  return {.label = "fun",
          .data = std::string(lambda_data) + (type ? term::print(type, {.name_shared = false}) : ""),
          .text = {type ? " : " + term::print_type(type) + ") => " : " => ", ""},
          .precedence = binder_level,
          .binder = Form::Binder{type ? "fun (" : "fun ", std::string(term.name()), 0}};
}

Form describe_literal(std::string text) {
  const std::uint32_t precedence = text.starts_with('-') ? negation_level : Form::tightest;
  return {.label = std::move(text), .data = "literal", .precedence = precedence};
}

Term build_leaf(const Form& form) {
  static constexpr std::uint32_t deepest_variable = 1U << 30U;
  if (form.variable) return *form.variable < deepest_variable ? Term::variable(*form.variable) : Term();
  if (form.data == "local") return Term::fresh_local(Symbol(form.label));
  if (form.data == "meta_run") return Term::meta_run(Symbol(form.label));
  if (form.data != "literal") return {};
  const Term literal = term::parse(form.label);
  return literal.arity() == 0 ? literal : Term();
}

Term build_binder(const Form& form, Symbol name, std::span<Term> children) {
  if (form.data == "let" && children.size() == 2) return Term::let(name, children[0], children[1]);
  if (!form.data.starts_with(lambda_data) || children.size() != 1) return {};
  const std::string_view type = std::string_view(form.data).substr(lambda_data.size());
  return Term::lambda(name, children[0], type.empty() ? Term() : term::parse(type));
}

Term build_or_null(const Form& form, std::span<Term> children) {
  if (form.binder) return build_binder(form, Symbol(form.binder->name), children);
  if (form.data.empty() && !form.variable) return Term::call(Symbol(form.label), children);
  if (form.data == "list") return Term::list(children);
  if (form.data == "meta") return Term::meta(Symbol(form.label), children);
  if (children.empty()) return build_leaf(form);
  return form.data == "apply" && children.size() > 1 ? Term::apply(children[0], children.subspan(1)) : Term();
}

}  // namespace

Form Codec<Term>::describe(const Term& term) {
  switch (term.kind()) {
    case Kind::call:
      return describe_call(term);
    case Kind::integer:
      return describe_literal(std::to_string(term.as_integer()));
    case Kind::big_integer:
    case Kind::real:
    case Kind::string:
    case Kind::form:
      return describe_literal(term::print(term));
    case Kind::list:
      return {.label = "[]", .data = "list", .text = {"[", ", ", "]"}};
    case Kind::apply:
      return {.label = "()", .data = "apply", .text = {"", "(", ", ", ")"}, .operands = {Form::tightest}};
    case Kind::lambda:
      return describe_lambda(term);
    case Kind::let:
      return {.label = "let",
              .data = "let",
              .text = {" = ", " in ", ""},
              .precedence = binder_level,
              .binder = Form::Binder{"let ", std::string(term.name()), 1}};
    case Kind::variable:
      return {.label = "$", .variable = term.index()};
    case Kind::local:
      return {.label = std::string(term.name()), .data = "local"};
    case Kind::meta:
    case Kind::meta_run:
      break;
  }
  const std::string label(term.name());
  if (term.is(Kind::meta_run)) return {.label = label, .data = "meta_run", .text = {'?' + label + "..."}};
  if (term.arity() == 0) return {.label = label, .data = "meta", .text = {'?' + label}};
  return {.label = label, .data = "meta", .text = {'?' + label + '[', ", ", "]"}};
}

Term Codec<Term>::build(const Form& form, std::span<Term> children) {
  Term built = build_or_null(form, children);
  if (!built)
    throw support::InputError("the trace has a node '" + form.label.substr(0, 40) + "' that is no term");
  return built;
}

}  // namespace hoist::trace
