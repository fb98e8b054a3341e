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

/// In `data`, it comes before a node's attributes, as they are written. No printed term holds one.
constexpr char attributes_mark = '\n';
/// The labels of the forms of rules, in the order of `term::Form`.
constexpr std::array<std::string_view, 4> form_labels = {":", "@", "|", "$()"};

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

Form describe_form(const Term& term) {
  static const std::array<std::vector<std::string>, 4> texts = {
      {{"", ":", ""}, {"(", " @ (", "))"}, {"(", " | ", ")"}, {"$(", ")"}}};
  const auto index = static_cast<std::size_t>(term.as_form());
  return {.label = std::string(form_labels[index]), .data = "form", .text = texts[index]};
}

Term build_form(const Form& form, std::span<Term> children) {
  const auto* label = std::ranges::find(form_labels, form.label);
  if (label == form_labels.end()) return {};
  const auto which = static_cast<term::Form>(label - form_labels.begin());
  const bool fits = which == term::Form::either
                        ? children.size() >= 2
                        : children.size() == (which == term::Form::computed ? 1U : 2U);
  return fits ? Term::form(which, children) : Term();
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
  if (form.data == "form") return build_form(form, children);
  if (children.empty()) return build_leaf(form);
  return form.data == "apply" && children.size() > 1 ? Term::apply(children[0], children.subspan(1)) : Term();
}

Form describe_without_attributes(const Term& term) {
  switch (term.kind()) {
    case Kind::call:
      return describe_call(term);
    case Kind::integer:
      return describe_literal(std::to_string(term.as_integer()));
    case Kind::big_integer:
    case Kind::real:
    case Kind::string:
      return describe_literal(term::print(term.with_attributes({})));
    case Kind::form:
      return describe_form(term);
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

Form describe_with_attributes(const Term& term) {
  const std::string written =
      term::print(Term::call("_").with_attributes(term.attributes()), {.name_shared = false}).substr(1);
  Form form = term.is(Kind::call)
                  ? Form{.label = std::string(term.name()), .text = {term::print(Term::call(term.symbol()))}}
                  : describe_without_attributes(term);
  form.data += attributes_mark + written;
  if (form.binder) {
    form.binder->lead.insert(0, "(");
    form.text.back() += ')';
    form.precedence = Form::tightest;
  }
  if (form.variable) form.text = {"", ""};
  if (form.text.empty()) form.text = {form.label};
  form.text.back() += written;
  return form;
}

Term build_with_attributes(const Form& form, std::size_t mark, std::span<Term> children) {
  Form plain = form;
  plain.data.resize(mark);
  const Term built = build_or_null(plain, children);
  const Term holder = term::parse_pattern('_' + form.data.substr(mark + 1));
  return built && holder.is_symbol() ? built.with_attributes(holder.attributes()) : Term();
}

}  // namespace

Form Codec<Term>::describe(const Term& term) {
  return term.has_attributes() ? describe_with_attributes(term) : describe_without_attributes(term);
}

Term Codec<Term>::build(const Form& form, std::span<Term> children) {
  const std::size_t mark = form.data.find(attributes_mark);
  Term built =
      mark == std::string::npos ? build_or_null(form, children) : build_with_attributes(form, mark, children);
  if (!built)
    throw support::InputError("the trace has a node '" + form.label.substr(0, 40) + "' that is no term");
  return built;
}

}  // namespace hoist::trace
