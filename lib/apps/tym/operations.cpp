#include "operations.hpp"

namespace hoist::tym {

const std::vector<Operation>& operations() {
  using Typing = Operation::Typing;
  static const std::vector<Operation> table = {
      {"plus", 2, Typing::arithmetic, "tymrt::add", "+"},
      {"minus", 2, Typing::arithmetic, "tymrt::subtract", "-"},
      {"times", 2, Typing::arithmetic, "tymrt::multiply", "*"},
      {"rdivide", 2, Typing::arithmetic, "tymrt::divide", "/"},
      {"uminus", 1, Typing::arithmetic, "tymrt::negate", "-"},
      {"lt", 2, Typing::comparison, "", "<"},
      {"le", 2, Typing::comparison, "", "<="},
      {"gt", 2, Typing::comparison, "", ">"},
      {"ge", 2, Typing::comparison, "", ">="},
      {"eq", 2, Typing::comparison, "", "=="},
      {"ne", 2, Typing::comparison, "", "!="},
      {"and", 2, Typing::logic, "", "&&"},
      {"or", 2, Typing::logic, "", "||"},
      {"xor", 2, Typing::logic, "", "!="},
      {"not", 1, Typing::logic, "", "!"},
      {"sqrt", 1, Typing::floating, "tymrt::square_root", "", true},
      {"log", 1, Typing::floating, "tymrt::natural_log", "", true},
      {"log2", 1, Typing::floating, "tymrt::binary_log", "", true},
      {"log10", 1, Typing::floating, "tymrt::decimal_log", "", true},
      {"asin", 1, Typing::floating, "tymrt::arc_sine", "", true},
      {"acos", 1, Typing::floating, "tymrt::arc_cosine", "", true},
      {"exp", 1, Typing::floating, "std::exp"},
      {"sin", 1, Typing::floating, "std::sin"},
      {"cos", 1, Typing::floating, "std::cos"},
      {"tan", 1, Typing::floating, "std::tan"},
      {"atan", 1, Typing::floating, "std::atan"},
      {"sinh", 1, Typing::floating, "std::sinh"},
      {"cosh", 1, Typing::floating, "std::cosh"},
      {"tanh", 1, Typing::floating, "std::tanh"},
      {"erf", 1, Typing::floating, "std::erf"},
      {"atan2", 2, Typing::floating, "std::atan2"},
      {"hypot", 2, Typing::floating, "std::hypot"},
      {"floor", 1, Typing::rounding, "std::floor"},
      {"ceil", 1, Typing::rounding, "std::ceil"},
      {"round", 1, Typing::rounding, "std::round"},
      {"fix", 1, Typing::rounding, "std::trunc"},
      {"abs", 1, Typing::arithmetic, "tymrt::absolute"},
      {"sign", 1, Typing::arithmetic, "tymrt::sign"},
      {"max", 2, Typing::matched, "tymrt::larger"},
      {"min", 2, Typing::matched, "tymrt::smaller"},
      {"mod", 2, Typing::matched, "tymrt::modulo"},
      {"rem", 2, Typing::matched, "tymrt::remainder"},
      {"bitand", 2, Typing::matched, "tymrt::bit_and", "", true},
      {"bitor", 2, Typing::matched, "tymrt::bit_or", "", true},
      {"bitxor", 2, Typing::matched, "tymrt::bit_xor", "", true},
      {"isnan", 1, Typing::test, "std::isnan"},
      {"isinf", 1, Typing::test, "std::isinf"},
      {"isfinite", 1, Typing::test, "std::isfinite"},
      {"bitshift", 2, Typing::internal, "tymrt::bit_shift", "", true},
      {"mpower", 2, Typing::internal, "tymrt::power", "", true},
      {"power", 2, Typing::internal, "tymrt::square_element"},
      {"square", 1, Typing::internal, "tymrt::square"},
      {"range_bound", 2, Typing::internal, "tymrt::range_bound", "", true},
      {"wrapping_plus", 2, Typing::internal, "tymrt::wrapping_add"},
      {"wrapping_minus", 2, Typing::internal, "tymrt::wrapping_subtract"},
      {"wrapping_times", 2, Typing::internal, "tymrt::wrapping_multiply"},
  };
  return table;
}

const Operation* find_operation(std::string_view name) {
  for (const Operation& operation : operations()) {
    if (operation.name == name) return &operation;
  }
  return nullptr;
}

}  // namespace hoist::tym
