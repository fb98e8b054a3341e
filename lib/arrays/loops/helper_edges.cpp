// The helpers for vectors that reach past an end of their array.

#include <fmt/format.h>

#include "emit_expression.hpp"
#include "helper_functions.hpp"
#include "helpers.hpp"

namespace hoist::loops::detail {
namespace {

// In these texts {0} is the helper's name, {1} its vectors and {2} their lanes' type, {3} its masks and {4}
// their lanes' type, {5} the number of lanes, and {6} the mask that counts them.

// The vector that ends at `last` lies inside the array, unless that is one of its first few elements.
constexpr std::string_view load_clamped =
    R"(static __attribute__((noinline)) void {0}_slowly({1}* to, const {2}* array, long at, long first, long last) {{
  for (long i = at; i < at + {5}; i++) (*to)[i - at] = array[i < first ? first : i > last ? last : i];
}}

static inline {1} {0}(const {2}* array, long at, long first, long last) {{
  {1} all = {{0}}, picked = {{0}};
  if (__builtin_expect(last < {5} - 1, 0)) {{
    {0}_slowly(&all, array, at, first, last);
    return all;
  }}
  all = *(const {1}*)&array[last - ({5} - 1)];
  const long ahead = at > last ? 0 : at < last - 2 * {5} ? -2 * {5} : at - last;
  const {3} least = ({3}){{0}} + ({4})(first - last);
  {3} from = {6} + ({4})ahead;
  from = ((from > least) & from) | ((from <= least) & least);
  from = ((from < 0) & from) + ({5} - 1);
#ifdef __clang__
  for (int i = 0; i < {5}; i++) picked[i] = all[from[i]];
#else
  picked = __builtin_shuffle(all, from);
#endif
  return picked;
}})";

constexpr std::string_view first_lanes = R"(static inline {3} {0}(long count) {{
  return ({3})({6} < ({4})(count < 0 ? 0 : count > {5} ? {5} : count));
}})";

constexpr std::string_view store_lanes =
    R"(static inline void {0}({2}* array, long at, {1} lanes, long count) {{
  if (count >= {5}) {{
    *({1}*)&array[at] = lanes;
  }} else if (count > 0) {{
{7}  }}
}})";

std::string few_stores(const Type& type) {
  std::string portable = "    for (int i = 0; i < count; i++) array[at + i] = lanes[i];\n";
  const int bits = type.lanes * traits(type.number()).bits;
  if (bits < 128 || bits > 512) return portable;
  return fmt::format(
      "#if defined(__AVX512BW__) && defined(__AVX512VL__)\n"
      "    _mm{}_mask_storeu_epi8(&array[at], (1ULL << count * sizeof *array) - 1, (__m{}i)lanes);\n"
      "#else\n{}#endif\n",
      bits == 128 ? "" : std::to_string(bits), bits, portable);
}

}  // namespace

HelperDefinition edge_helper_of(const Helper& helper) {
  const Type& type = helper.type;
  const Type mask = mask_type(type);
  std::string counting;
  for (int lane = 0; lane < type.lanes; ++lane) counting += fmt::format("{}{}", lane == 0 ? "" : ", ", lane);
  const std::string_view text = helper.job == Helper::Job::load_clamped  ? load_clamped
                                : helper.job == Helper::Job::first_lanes ? first_lanes
                                                                         : store_lanes;
  return {fmt::format(fmt::runtime(text), helper.name(), c_type(type), type.name, c_type(mask), mask.name,
                      type.lanes, fmt::format("({}){{{}}}", c_type(mask), counting), few_stores(type))};
}

}  // namespace hoist::loops::detail
