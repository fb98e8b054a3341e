#include <algorithm>
#include <string>

#include "hoist/loops/emit.hpp"

namespace hoist::loops {
namespace {

constexpr std::string_view taken_names =
    " alignas alignof asm auto bool break case char const constexpr continue default do double else enum"
    " extern false float for goto if inline int long nullptr register restrict return short signed sizeof"
    " static static_assert struct switch thread_local true typedef typeof union unsigned void volatile while"
    " main linux unix errno stdin stdout stderr FILE EOF NULL BUFSIZ NAN INFINITY HUGE_VAL RAND_MAX"
    " abort abs aligned_alloc alloca atexit atof atoi atol bsearch calloc div exit free getenv labs ldiv "
    "malloc"
    " qsort rand random realloc srand strtod strtof strtol system memcpy memmove memset memcmp strlen index"
    " fclose fflush fgetc fgets fopen fprintf fputc fputs fread fscanf fseek ftell fwrite getc getchar "
    "getline"
    " perror printf putc putchar puts remove rename rewind scanf snprintf sprintf sscanf select uint ulong"
    " ushort isnan isinf isfinite isnormal signbit signgam omp_get_max_threads omp_get_thread_num ";

// Each also with the suffixes `f` and `l`.
constexpr std::string_view math_names =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim"
    " finite floor fma fmax fmin fmod frexp gamma hypot j0 j1 jn ldexp lgamma log log10 log1p log2 logb lrint"
    " lround modf nan nearbyint nextafter pow remainder rint round scalbn sin sinh sqrt tan tanh tgamma trunc"
    " y0 y1 yn llrint llround nexttoward remquo scalbln ilogb ";

bool is_listed(std::string_view names, std::string_view name) {
  return names.find(" " + std::string(name) + " ") != std::string_view::npos;
}

bool is_c_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }

}  // namespace

bool is_free_c_name(std::string_view name) {
  const auto is_word_part = [](char letter) {
    return is_c_letter(letter) || letter == '_' || (letter >= '0' && letter <= '9');
  };
  if (name.empty() || !is_c_letter(name.front()) || !std::ranges::all_of(name, is_word_part)) return false;
  if (name.starts_with("hoist_") || name.starts_with("M_") || name.ends_with("_t")) return false;
  const bool suffixed = name.ends_with('f') || name.ends_with('l');
  return !is_listed(taken_names, name) && !is_listed(math_names, name) &&
         !(suffixed && is_listed(math_names, name.substr(0, name.size() - 1)));
}

}  // namespace hoist::loops
