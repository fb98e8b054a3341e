#include "check/library.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "operations.hpp"

namespace hoist::tym {
namespace {

enum class Family {
  /// Gives a real scalar, or a bool scalar, whatever it is given.
  count,
  question,
  /// Gives real or bool arrays, whatever it is given.
  positions,
  mask,
  /// Makes an array of reals, or of the class that its last argument names.
  constructor,
  /// Keeps the element of its first argument; further results are positions.
  rearrangement,
  /// Sums in reals, or in floats; the sum of a vector is a scalar.
  accumulation,
  /// Gives a real scalar, or real arrays, for real arguments.
  real_measure,
  real_algebra,
  /// An operator on whole arrays.
  algebra,
  size,
  /// Known to exist, but not typed.
  other,
};

const std::map<std::string, Family>& families() {
  static const std::map<std::string, Family> table = [] {
    const std::vector<std::pair<Family, const char*>> lists = {
        {Family::count, "numel length rows columns ndims nnz toc time cputime"},
        {Family::question,
         "isempty isequal isscalar isvector isrow iscolumn ismatrix isreal ischar isnumeric"},
        {Family::positions, "find randperm"},
        {Family::mask, "any all true false"},
        {Family::constructor, "zeros ones eye rand randn randi Inf inf NaN nan"},
        {Family::rearrangement,
         "reshape repmat sort fliplr flipud flip circshift diag triu tril permute squeeze "
         "transpose ctranspose max min cummax cummin"},
        {Family::accumulation, "sum prod mean sumsq"},
        {Family::real_measure, "norm det trace"},
        {Family::real_algebra,
         "cumsum cumprod diff dot cross inv kron conv conv2 linspace meshgrid std var median"},
        {Family::algebra, "mtimes mrdivide mldivide power mpower"},
        {Family::size, "size"},
        {Family::other,
         "error warning disp display printf fprintf sprintf puts num2str strcmp assert tic complex real imag "
         "conj double single int32 logical intmax intmin eps realmax realmin pi idivide bitshift"}};
    std::map<std::string, Family> made;
    for (const Operation& known : operations()) {
      if (known.typing != Operation::Typing::internal) made[std::string(known.name)] = Family::other;
    }
    for (const auto& [family, names] : lists) {
      std::istringstream words(names);
      for (std::string name; words >> name;) made[name] = family;
    }
    return made;
  }();
  return table;
}

/// Whether a value is sure to have at most one dimension other than 1.
bool is_vector(const Tree& tree) {
  const Node& node = *tree;
  const auto is_array = [](const Tree& child) { return !child->type.is_scalar(); };
  const auto arrays = std::count_if(node.children.begin(), node.children.end(), is_array);
  const auto is_range = [](const Tree& child) {
    return child->kind == Kind::convert && child->children[0]->kind == Kind::octave_call &&
           child->children[0]->name == "colon";
  };
  if (node.type.is_scalar() || is_range(tree)) return true;
  if (node.kind == Kind::slice) {
    const auto is_colon = [](const Tree& child) { return child->kind == Kind::colon; };
    const bool may_be_call =
        node[0]->type.is_untyped() && std::none_of(node.children.begin(), node.children.end(), is_colon);
    if (may_be_call) return false;
    if (node.children.size() == 2) return is_colon(node[1]) || is_range(node[1]);
    return arrays <= 2 && std::none_of(node.children.begin(), node.children.end(),
                                       [](const Tree& child) { return child->type == bool_type; });
  }
  const bool is_elementwise = node.kind == Kind::operation || node.kind == Kind::convert;
  return is_elementwise && arrays == 1 &&
         is_vector(*std::find_if(node.children.begin(), node.children.end(), is_array));
}

Type constructed_type(const Trees& arguments) {
  static const std::map<std::string, Element> classes = {{"double", Element::real},
                                                         {"single", Element::single},
                                                         {"int32", Element::integer},
                                                         {"logical", Element::logical}};
  if (arguments.empty()) return real_type;
  const Node& last = *arguments.back();
  if (last.kind == Kind::string && classes.contains(last.name)) return {classes.at(last.name), true};
  // An untyped size is common; an untyped last argument could also name a class.
  const bool has_option = std::any_of(arguments.begin(), arguments.end(),
                                      [](const Tree& argument) { return argument->kind == Kind::string; });
  return has_option || last.type.is_untyped() ? untyped : real_type.array();
}

}  // namespace

Tree octave_call(const std::string& name, Trees arguments, Type type) {
  return convert(make({Kind::octave_call, untyped, name, std::move(arguments)}), type,
                 "the result of " + name);
}

std::optional<Type> library_result(const std::string& name, const Trees& arguments, std::size_t position,
                                   std::size_t wanted) {
  const auto found = families().find(name);
  if (found == families().end()) return std::nullopt;
  const Element widest = dominant(arguments);
  const Element first = arguments.empty() ? Element::untyped : arguments[0]->type.element;
  const bool is_real = first == Element::real && widest != Element::untyped && widest != Element::single;
  switch (found->second) {
    case Family::count:
      return real_type;
    case Family::question:
      return bool_type;
    case Family::positions:
      return position < 2 ? real_type.array() : untyped;
    case Family::mask:
      return Type{Element::logical,
                  !(name.starts_with('a') && arguments.size() == 1 && is_vector(arguments[0]))};
    case Family::constructor:
      return name == "randi" && arguments.size() == 1 ? real_type : constructed_type(arguments);
    case Family::rearrangement:
      if (position > 0) return real_type.array();
      if ((name == "max" || name == "min") && arguments.size() == 2) return Type{widest}.array();
      return Type{first}.array();
    case Family::accumulation:
      if (widest == Element::untyped || (first == Element::integer && name != "sum" && name != "prod"))
        return untyped;
      return Type{first == Element::single ? first : Element::real,
                  arguments.size() != 1 || !is_vector(arguments[0])};
    case Family::real_measure:
      return is_real ? real_type : untyped;
    case Family::real_algebra:
      return is_real && widest == Element::real ? real_type.array() : untyped;
    case Family::algebra:
      return Type{dominant(widest, Element::real)}.array();
    case Family::size:
      return wanted > 1 || (arguments.size() == 2 && arguments[1]->type.is_scalar()) ? real_type
                                                                                     : real_type.array();
    case Family::other:
      break;
  }
  return untyped;
}

std::vector<std::string> library_names() {
  std::vector<std::string> names;
  for (const auto& entry : families()) names.push_back(entry.first);
  return names;
}

}  // namespace hoist::tym
