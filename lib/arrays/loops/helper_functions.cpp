#include "helper_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "emit_expression.hpp"
#include "helpers.hpp"

namespace hoist::loops::detail {
namespace {

using Job = Helper::Job;

int lane_bits(const Type& type) { return traits(type.number()).bits; }
int vector_bits(const Type& type) { return type.lanes * lane_bits(type); }

std::string type_suffix(const Type& type) {
  return type.lanes > 1 ? fmt::format("{}x{}", type.name, type.lanes) : type.name;
}

// The instructions of x86. C compilers do not find these in the portable forms.

bool fits_register(int bits) { return bits >= 128 && bits <= 512; }

std::string register_type(int bits, Number number) {
  return fmt::format("__m{}{}", std::max(bits, 128),
                     number == Number::f32 ? ""
                     : is_real(number)     ? "d"
                                           : "i");
}

std::string intrinsic(int bits, std::string_view name) {
  return fmt::format("_mm{}_{}", bits == 128 ? "" : std::to_string(bits), name);
}

/// `ps`, `pd`, `epu8` and so on.
std::string lanes_code(Number number) {
  if (is_real(number)) return number == Number::f32 ? "ps" : "pd";
  return fmt::format("ep{}{}", traits(number).is_signed ? 'i' : 'u', traits(number).bits);
}

/// The extension that has the usual instructions for a register of these numbers.
std::string_view usual_feature(int bits, Number number) {
  if (bits == 512) return is_narrow(number) ? "AVX512BW" : "AVX512F";
  if (is_real(number)) return bits == 256 ? "AVX" : "SSE2";
  return bits == 256 ? "AVX2" : "SSE4_1";
}

std::string either(std::string_view feature, std::string_view special, std::string_view portable) {
  return fmt::format("#ifdef __{}__\n{}#else\n{}#endif\n", feature, special, portable);
}

/// One instruction on the operands `a`, `b` and so on, where the machine has it.
std::string instruction_or(const Type& type, std::string_view name, int operands, const std::string& portable,
                           std::string_view feature = {}) {
  const int bits = vector_bits(type);
  if (!fits_register(bits)) return portable;
  std::string arguments;
  for (int index = 0; index < operands; ++index) {
    arguments +=
        fmt::format("{}({}){:c}", index == 0 ? "" : ", ", register_type(bits, type.number()), 'a' + index);
  }
  return either(
      bits == 512 || feature.empty() ? usual_feature(bits, type.number()) : feature,
      fmt::format("  return (@V){}_{}({});\n", intrinsic(bits, name), lanes_code(type.number()), arguments),
      portable);
}

/// Sets each lane of `a` to a function of the C library, and returns it.
std::string lane_by_lane(const Type& type, std::string_view function, std::string_view arguments) {
  return fmt::format("  for (int i = 0; i < {}; i++) a[i] = __builtin_{}{}({});\n  return a;\n", type.lanes,
                     function, type.number() == Number::f32 ? "f" : "", arguments);
}

std::string fma_statements(const Type& type) {
  const std::string_view unfused = "#else\n  return a * b + c;\n#endif\n";
  if (type.lanes == 1) {
    return fmt::format(
        "#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)\n  return __builtin_fma{}(a, b, c);\n{}",
        type.number() == Number::f32 ? "f" : "", unfused);
  }
  const std::string portable =
      fmt::format("#ifdef __ARM_FEATURE_FMA\n{}{}", lane_by_lane(type, "fma", "a[i], b[i], c[i]"), unfused);
  return instruction_or(type, "fmadd", 3, portable, "FMA");
}

HelperDefinition abs_definition(const Helper& helper) {
  const Type& type = helper.type;
  if (is_real(type.number()))
    return {function_text(helper, "@V a", "  return (@V)((@M)a & ~(@M)-(@V){0});\n")};
  const Type magnitude = type_of(integer_number(lane_bits(type), false), type.lanes);
  const std::string statements =
      type.lanes == 1 ? "  return (@V)(a < 0 ? -({0})a : ({0})a);\n"
                      : "  const {0} sign = ({0})(a < 0);\n  return (@V)((({0})a ^ sign) - sign);\n";
  return {function_text(helper, "@V a", fmt::format(fmt::runtime(statements), c_type(magnitude))),
          {},
          {magnitude}};
}

/// The instruction gives `b` if either is a NaN, and so does the portable form.
HelperDefinition bound_definition(const Helper& helper, bool is_maximum) {
  const Type& type = helper.type;
  const char sign = is_maximum ? '>' : '<';
  if (type.lanes == 1)
    return {function_text(helper, "@V a, @V b", fmt::format("  return a {} b ? a : b;\n", sign))};
  const bool is_long = !is_real(type.number()) && lane_bits(type) == 64;
  const std::string portable = fmt::format("  return hoist_select_@N((@M)(a {} b), a, b);\n", sign);
  return {
      function_text(helper, "@V a, @V b",
                    instruction_or(type, is_maximum ? "max" : "min", 2, portable, is_long ? "AVX512VL" : "")),
      {{Job::select, type}}};
}

/// As `fmin` and `fmax` do, these pass over a NaN.
HelperDefinition extreme_definition(const Helper& helper, bool is_maximum) {
  const Type& type = helper.type;
  if (!is_real(type.number())) return bound_definition(helper, is_maximum);
  const Helper bound{is_maximum ? Job::at_least : Job::at_most, type};
  std::string statements =
      fmt::format("  return hoist_select_@N((@M)(b == b), {}(a, b), a);\n", bound.name());
  if (vector_bits(type) == 512) {
    statements = either(
        "AVX512F",
        fmt::format("  return (@V)_mm512_mask_{0}_{1}(({2})a, _mm512_cmp_{1}_mask(({2})b, ({2})b, "
                    "_CMP_ORD_Q), ({2})a, ({2})b);\n",
                    is_maximum ? "max" : "min", lanes_code(type.number()), register_type(512, type.number())),
        statements);
  }
  return {function_text(helper, "@V a, @V b", statements), {bound, {Job::select, type}}};
}

/// GCC 12 converts lane by lane unless the width only doubles or halves, and even then by halves of vectors.
HelperDefinition resize_definition(const Helper& helper) {
  const Type& type = helper.type;
  const int from = traits(helper.from).bits;
  const int to = lane_bits(type);
  HelperDefinition definition;
  std::string value = "a";
  for (int bits = from; bits != to;) {
    bits = bits < to ? bits * 2 : bits / 2;
    definition.types.push_back(
        bits == to ? type : type_of(integer_number(bits, traits(helper.from).is_signed), type.lanes));
    value = fmt::format("__builtin_convertvector({}, {})", value, c_type(definition.types.back()));
  }
  std::string statements = "  return " + value + ";\n";
  const int wider = std::max(from, to) * type.lanes;
  if (fits_register(wider)) {
    const std::string name =
        fmt::format("cvt{}_epi{}", lanes_code(from < to ? helper.from : integer_number(from, true)), to);
    const std::string special = fmt::format(
        "  {} given = {{0}};\n  __builtin_memcpy(&given, &a, sizeof a);\n  const {} made = {}(given);\n"
        "  @V result;\n  __builtin_memcpy(&result, &made, sizeof result);\n  return result;\n",
        register_type(from * type.lanes, helper.from), register_type(to * type.lanes, helper.from),
        intrinsic(wider, name));
    statements = from < to
                     ? either(usual_feature(wider, type.number()), special, statements)
                     : fmt::format("#if defined(__AVX512BW__) && defined(__AVX512VL__)\n{}#else\n{}#endif\n",
                                   special, statements);
  }
  definition.text = function_text(helper, "@F a", statements);
  return definition;
}

HelperDefinition saturate_definition(const Helper& helper) {
  const Type& type = helper.type;
  const NumberTraits& to = traits(type.number());
  const int value_bits = to.bits - (to.is_signed ? 1 : 0);
  const double beyond = std::ldexp(1.0, value_bits);
  const auto literal = [&](double value) { return c_expression(real(value, type_of(helper.from))); };
  const std::string lowest = literal(to.is_signed ? -beyond : 0);
  const std::string most = fmt::format("{}INT{}_MAX", to.is_signed ? "" : "U", to.bits);
  if (type.lanes == 1) {
    const std::string least = to.is_signed ? fmt::format("a == a ? INT{}_MIN : 0", to.bits) : "0";
    return {function_text(
        helper, "@F a",
        fmt::format("  return a >= {} ? {} : a > {} ? (@V)a : {};\n", literal(beyond), most, lowest, least))};
  }
  const Type reals = type_of(helper.from, type.lanes);
  const int digits =
      helper.from == Number::f32 ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
  const double highest = beyond - std::ldexp(1.0, std::max(value_bits - digits, 0));
  const Helper at_least{Job::at_least, reals};
  const Helper at_most{Job::at_most, reals};
  const Helper resize{Job::resize, type, Number::i32};
  HelperDefinition definition{"", {at_least, at_most}};
  std::string statements;
  if (to.is_signed)
    statements = fmt::format("  a = (@F)(({0})a & ({0})(a == a));\n", c_type(mask_type(reals)));
  statements += fmt::format("  const @F zero = {{0}}, inside = {}({}(a, zero + {}), zero + {});\n",
                            at_most.name(), at_least.name(), lowest, literal(highest));
  if (is_narrow(type.number())) {
    definition.calls.push_back(resize);
    statements += fmt::format("  return {}(__builtin_convertvector(inside, {}));\n", resize.name(),
                              c_type(type_of(Number::i32, type.lanes)));
  } else {
    // The float below the first that is too large may be less than the largest integer.
    statements += fmt::format(
        "  return __builtin_convertvector(inside, @V) | (__builtin_convertvector(({})(a >= {}), @V) & {});\n",
        c_type(mask_type(reals)), literal(beyond), most);
  }
  definition.text = function_text(helper, "@F a", statements);
  return definition;
}

}  // namespace

std::string Helper::name() const {
  constexpr std::array jobs = {"select",      "abs",         "min",   "max",    "at_least", "at_most",
                               "fma",         "sqrt",        "floor", "resize", "saturate", "load_clamped",
                               "first_lanes", "store_lanes", "exp",   "log",    "tanh"};
  std::string start = fmt::format("hoist_{}", jobs.at(static_cast<std::size_t>(job)));
  if (type == index_type() && job != Job::saturate) return start;
  return fmt::format("{}_{}{}{}", start, traits(from).in_c, from == Number::none ? "" : "_to_",
                     type_suffix(type));
}

Number integer_number(int bits, bool is_signed) {
  return std::ranges::find_if(numbers(),
                              [&](const NumberTraits& one) {
                                return one.number >= Number::i8 && one.bits == bits &&
                                       one.is_signed == is_signed;
                              })
      ->number;
}

std::string function_text(const Helper& helper, std::string_view parameters, std::string_view statements) {
  const Type& type = helper.type;
  const bool is_one_line = type.lanes == 1 && std::ranges::count(statements, '\n') == 1;
  const std::string pattern =
      fmt::format("static inline @V {}({}) {{{}}}", helper.name(), parameters,
                  is_one_line ? fmt::format("{} ", statements.substr(1, statements.size() - 2))
                              : fmt::format("\n{}", statements));
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '@') {
      text += pattern[at];
      continue;
    }
    const char hole = pattern[++at];
    text += hole == 'N' ? type_suffix(type)
                        : c_type(hole == 'M'   ? mask_type(type)
                                 : hole == 'F' ? type_of(helper.from, type.lanes)
                                               : type);
  }
  return text;
}

HelperDefinition definition_of(const Helper& helper) {
  const Type& type = helper.type;
  switch (helper.job) {
    case Job::select:
      return {
          function_text(helper, "@M mask, @V a, @V b", "  return (@V)((mask & (@M)a) | (~mask & (@M)b));\n")};
    case Job::abs:
      return abs_definition(helper);
    case Job::min:
    case Job::max:
      return extreme_definition(helper, helper.job == Job::max);
    case Job::at_least:
    case Job::at_most:
      return bound_definition(helper, helper.job == Job::at_least);
    case Job::fma:
      return {function_text(helper, "@V a, @V b, @V c", fma_statements(type))};
    case Job::sqrt:
      return {
          function_text(helper, "@V a", instruction_or(type, "sqrt", 1, lane_by_lane(type, "sqrt", "a[i]")))};
    case Job::floor:
      return {function_text(helper, "@V a",
                            instruction_or(type, "floor", 1, lane_by_lane(type, "floor", "a[i]"),
                                           vector_bits(type) == 128 ? "SSE4_1" : ""))};
    case Job::resize:
      return resize_definition(helper);
    case Job::saturate:
      return saturate_definition(helper);
    case Job::load_clamped:
    case Job::first_lanes:
    case Job::store_lanes:
      return edge_helper_of(helper);
    default:
      return approximation_of(helper);
  }
}

}  // namespace hoist::loops::detail
