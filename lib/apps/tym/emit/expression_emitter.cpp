#include "emit/expression_emitter.hpp"

#include <array>
#include <cmath>

#include <hoist/support/c_literal.hpp>
#include <hoist/support/numbers.hpp>

#include "analysis.hpp"
#include "operations.hpp"

namespace hoist::tym {
namespace {

std::string cpp_number(double value, Type type) {
  if (type == bool_type) return value != 0 ? "true" : "false";
  if (type == int_type || type == index_type)
    return cpp_type(type) + "{" + std::to_string(std::llround(value)) + "}";
  std::string text = support::real_text(std::fabs(value));
  if (!std::isfinite(value)) text = std::isnan(value) ? "tymrt::not_a_number" : "tymrt::infinity";
  if (std::signbit(value)) text = "(-" + text + ")";
  return type == real_type ? text : "static_cast<float>(" + text + ")";
}

std::string cpp_operator(const Operation& applied, const std::vector<std::string>& operands) {
  const std::string sign(applied.sign);
  if (operands.size() == 1) return "(" + sign + operands[0] + ")";
  return "(" + operands[0] + " " + sign + " " + operands[1] + ")";
}

std::string cpp_operation(const Node& node, const std::vector<std::string>& operands) {
  const Operation& applied = *find_operation(node.name);
  if (!applied.sign.empty() && node.type.element != Element::integer) return cpp_operator(applied, operands);
  return std::string(applied.function) + "(" + comma_list(operands) + ")";
}

/// Octave's own code for an operator, which spares the search for its function.
const std::string* octave_operator(const Node& node) {
  static const std::map<std::pair<std::string, std::size_t>, std::string> codes = {
      {{"plus", 2}, "add"},
      {{"minus", 2}, "sub"},
      {{"times", 2}, "el_mul"},
      {{"rdivide", 2}, "el_div"},
      {{"mtimes", 2}, "mul"},
      {{"mrdivide", 2}, "div"},
      {{"mldivide", 2}, "ldiv"},
      {{"power", 2}, "el_pow"},
      {{"mpower", 2}, "pow"},
      {{"lt", 2}, "lt"},
      {{"le", 2}, "le"},
      {{"gt", 2}, "gt"},
      {{"ge", 2}, "ge"},
      {{"eq", 2}, "eq"},
      {{"ne", 2}, "ne"},
      {{"and", 2}, "el_and"},
      {{"or", 2}, "el_or"},
      {{"not", 1}, "not"},
      {{"uminus", 1}, "uminus"},
      {{"transpose", 1}, "transpose"},
      {{"ctranspose", 1}, "hermitian"}};
  const auto found = codes.find({node.name, node.children.size()});
  return found == codes.end() ? nullptr : &found->second;
}

/// The `a` of `a'`, or null.
Tree transposed(const Tree& tree) {
  const bool only_unboxes = tree->kind == Kind::convert && tree->children[0]->kind == Kind::octave_call;
  const Node& call = only_unboxes ? *tree->children[0] : *tree;
  const bool matches =
      call.kind == Kind::octave_call && call.name == "ctranspose" && call.children.size() == 1;
  return matches && call[0]->type == tree->type ? call[0] : nullptr;
}

}  // namespace

std::string cpp_type(Type type) {
  constexpr std::array names = {"void", "bool", "Int", "float", "double", "Index", "tymrt::Value"};
  const std::string element = names.at(static_cast<std::size_t>(type.element));
  return type.is_array ? "tymrt::Array<" + element + ">" : element;
}

std::string cpp_conversion(const std::string& value, Type from, Type to, const std::string& what) {
  if (from == to) return value;
  const std::string element = "<" + cpp_type(to.scalar()) + ">";
  if (from.is_scalar() && to.is_scalar()) return "tymrt::convert" + element + "(" + value + ")";
  std::string boxed = from.is_untyped() ? value : "tymrt::box(" + value + ")";
  if (to.is_untyped()) return boxed;
  return (to.is_array ? "tymrt::unbox_array" : "tymrt::unbox_scalar") + element + "(" + boxed + ", " +
         support::c_string_literal(what) + ")";
}

std::string comma_list(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += (list.empty() ? "" : ", ") + item;
  return list;
}

std::string ExpressionEmitter::keep(const std::string& expression) {
  std::string name = fresh_name();
  out_.line("const auto " + name + " = " + expression + ";");
  return name;
}

std::string ExpressionEmitter::value(const Tree& tree) {
  const Kind kind = tree->kind;
  const bool is_inert = is_harmless(*tree) || kind == Kind::string || kind == Kind::colon ||
                        kind == Kind::operand || kind == Kind::map;
  return is_inert ? final_value(tree) : keep(final_value(tree));
}

std::vector<std::string> ExpressionEmitter::values(std::span<const Tree> trees) {
  std::vector<std::string> texts;
  for (const Tree& tree : trees) texts.push_back(value(tree));
  return texts;
}

std::string ExpressionEmitter::boxed(const Tree& tree) {
  // Octave indexes faster by a range that has not been expanded.
  if (is_real_range(tree)) return value(tree->children[0]);
  return cpp_conversion(value(tree), tree->type, untyped, "");
}

std::string ExpressionEmitter::boxed(std::span<const Tree> trees) {
  std::vector<std::string> texts;
  for (const Tree& tree : trees) texts.push_back(boxed(tree));
  return "{" + comma_list(texts) + "}";
}

std::string ExpressionEmitter::results(const Tree& call, std::size_t wanted) {
  if (call->kind == Kind::call)
    return cpp_function(call->name) + "(" + comma_list(values(call->children)) + ")";
  return "tymrt::call(" + support::c_string_literal(call->name) + ", " + boxed(call->children) + ", " +
         std::to_string(wanted) + ")";
}

std::string ExpressionEmitter::checked_subscripts(const Node& element) {
  return support::c_string_literal(element.name) + ", " + std::to_string(element.origin) + ", " +
         (element.kind == Kind::slice ? boxed(element.after_first())
                                      : comma_list(values(element.after_first())));
}

std::string ExpressionEmitter::cell(const Node& element) {
  const std::string array = value(element[0]);
  std::vector<std::string> offsets = values(element.after_first());
  if (element.access == Access::unchecked) {
    for (std::string& offset : offsets)
      offset = "static_cast<Index>(" + offset + ")" + (element.origin == 1 ? " - 1" : "");
  }
  return array + ".cell(" + comma_list(offsets) + ")";
}

std::string ExpressionEmitter::span(const Tree& offset) {
  const Node& node = *offset;
  if (node.kind == Kind::variable) return "span_" + node.name;
  if (node.kind == Kind::number) return "tymrt::Span::of(" + cpp_number(node.number, int_type) + ")";
  if (node.kind == Kind::convert) return "tymrt::Span::of(" + value(node[0]) + ")";
  std::vector<std::string> operands;
  for (const Tree& operand : node.children) operands.push_back(span(operand));
  return cpp_operator(*find_operation(node.name), operands);
}

std::string ExpressionEmitter::final_value(const Tree& tree) {
  const Node& node = *tree;
  switch (node.kind) {
    case Kind::number:
      return cpp_number(node.number, node.type);
    case Kind::string:
      return "tymrt::text(" + support::c_string_literal(node.name) + ", " + std::to_string(node.name.size()) +
             (node.number == '"' ? ", '\"')" : ", '\\'')");
    case Kind::colon:
      return "tymrt::colon()";
    case Kind::variable:
      return cpp_variable(node.name);
    case Kind::operation:
      if (node.type.is_scalar() || in_kernel_) return cpp_operation(node, values(node.children));
      return cpp_conversion(octave_call(node), untyped, node.type, "the result of " + node.name);
    case Kind::convert:
      if (in_kernel_)
        return cpp_conversion(value(node[0]), node[0]->type.scalar(), node.type.scalar(), node.name);
      return cpp_conversion(value(node[0]), node[0]->type, node.type, node.name);
    case Kind::element: {
      if (node.access != Access::checked) return cell(node);
      const std::string array = value(node[0]);
      return array + ".at(" + checked_subscripts(node) + ")";
    }
    case Kind::extent:
      return "static_cast<double>(" + value(node[0]) + "." + node.name + "())";
    case Kind::slice: {
      const std::string array = boxed(node[0]);
      return cpp_conversion("tymrt::slice(" + array + ", " + checked_subscripts(node) + ")", untyped,
                            node.type, "this part of " + node.name);
    }
    case Kind::matrix: {
      const auto rows = static_cast<std::size_t>(node.number);
      return cpp_type(node.type) + "(" + std::to_string(rows) + ", " +
             std::to_string(rows == 0 ? 0 : node.children.size() / rows) + ", {" +
             comma_list(values(node.children)) + "})";
    }
    case Kind::and_also:
    case Kind::or_else:
      return node.type.is_scalar() ? short_circuit(node) : untyped_short_circuit(node);
    case Kind::call:
      return "std::get<0>(" + results(tree, 1) + ")";
    case Kind::octave_call:
      return octave_call(node);
    case Kind::runtime_call:
      return "tymrt::" + node.name + (node.type.is_array ? "<" + cpp_type(node.type.scalar()) + ">(" : "(") +
             comma_list(values(node.children)) + ")";
    case Kind::map:
      return map(node);
    default:
      return operands_.at(&node);
  }
}

std::string ExpressionEmitter::short_circuit(const Node& node) {
  const bool is_and = node.kind == Kind::and_also;
  const std::string left = value(node[0]);
  if (is_harmless(node[1])) return "(" + left + (is_and ? " && " : " || ") + value(node[1]) + ")";
  std::string result = fresh_name();
  out_.line("bool " + result + " = " + left + ";");
  out_.open((is_and ? "if (" : "if (!") + result + ")");
  out_.line(result + " = " + final_value(node[1]) + ";");
  out_.close();
  return result;
}

std::string ExpressionEmitter::untyped_short_circuit(const Node& node) {
  const bool is_and = node.kind == Kind::and_also;
  const std::string left = keep(final_value(node[0]));
  const std::string decisive = is_and ? "false" : "true";
  std::string result = fresh_name();
  out_.line("tymrt::Value " + result + " = tymrt::box(" + decisive + ");");
  out_.open("if (" + left + ".numel() != 1 || tymrt::is_true(" + left + ") != " + decisive + ")");
  out_.line(result + " = tymrt::combine_tests(tymrt::Value::op_el_" + (is_and ? "and, " : "or, ") + left +
            ", " + final_value(node[1]) + ");");
  out_.close();
  return result;
}

std::string ExpressionEmitter::octave_call(const Node& node) {
  // Octave hands `a' * b`, `a * b'` and `a' \ b` to BLAS in one piece, which rounds in its own way.
  const bool is_product = node.name == "mtimes";
  if ((is_product || node.name == "mldivide") && node.children.size() == 2) {
    const Tree left = transposed(node[0]);
    const Tree right = is_product && !left ? transposed(node[1]) : nullptr;
    if (left || right) {
      const std::string first = boxed(left ? left : node[0]);
      const std::string code = right ? "mul_herm" : is_product ? "herm_mul" : "herm_ldiv";
      return "tymrt::apply(tymrt::Value::op_" + code + ", " + first + ", " + boxed(right ? right : node[1]) +
             ")";
    }
  }
  const std::string list = boxed(node.children);
  const std::string bare = list.substr(1, list.size() - 2);
  if (node.name == "colon" && node.children.size() == 3) return "tymrt::range(" + bare + ")";
  if (const std::string* code = octave_operator(node))
    return "tymrt::apply(tymrt::Value::op_" + *code + ", " + bare + ")";
  return "tymrt::call(" + support::c_string_literal(node.name) + ", " + list + ")";
}

void ExpressionEmitter::compute_operands(const Tree& tree, Trees& arrays) {
  if (tree->kind != Kind::operand) {
    for (const Tree& child : tree->children) compute_operands(child, arrays);
    return;
  }
  const Tree& inner = tree->children[0];
  const std::string computed = inner->kind == Kind::variable ? value(inner) : keep(final_value(inner));
  operands_[tree.get()] = computed;
  if (tree->type.is_array) arrays.push_back(tree);
}

std::string ExpressionEmitter::map(const Node& node) {
  Trees arrays;
  compute_operands(node[0], arrays);
  std::vector<std::string> names;
  for (const Tree& array : arrays) names.push_back(operands_.at(array.get()));

  std::string result = fresh_name();
  out_.line(cpp_type(node.type) + " " + result + ";");
  out_.open("if (!tymrt::same_shape(" + comma_list(names) + "))");
  out_.line(result + " = " + final_value(node[0]) + ";");
  out_.otherwise();
  out_.line(result + " = " + cpp_type(node.type) + "(" + names[0] + ".shape());");
  for (const Tree& array : arrays) operands_.at(array.get()) += ".cell(position)";
  out_.open("for (Index position = 0; position < " + result + ".count(); ++position)");
  in_kernel_ = true;
  out_.line(result + ".cell(position) = " + final_value(node[0]) + ";");
  in_kernel_ = false;
  out_.close();
  out_.close();
  return result;
}

}  // namespace hoist::tym
