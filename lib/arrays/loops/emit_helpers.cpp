#include "emit_helpers.hpp"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <utility>

#include "emit_expression.hpp"

namespace hoist::loops::detail {
namespace {

constexpr std::string_view allocate_helper = R"(static void* hoist_allocate(long bytes) {
  void* memory = aligned_alloc(64, ((size_t)bytes / 64 + 1) * 64);
  if (!memory) {
    fprintf(stderr, "out of memory for %ld bytes of temporaries\n", bytes);
    abort();
  }
  return memory;
})";

constexpr std::string_view prefetch_helper =
    "#define hoist_prefetch(array, index) \\\n"
    "  __builtin_prefetch((const void*)((uintptr_t)(array) + sizeof *(array) * (uintptr_t)(index)))";

// Helpers are inlined, so it does not matter how a machine with narrower vectors would pass their arguments.
constexpr std::string_view vector_arguments_helper = "#pragma GCC diagnostic ignored \"-Wpsabi\"";
constexpr std::string_view intrinsics_helper = "#ifdef __SSE2__\n#include <immintrin.h>\n#endif";

// In these texts `@V` is the type, `@M` that of its masks, and `@N` the end of a helper's name.

constexpr std::string_view select_helper =
    "static inline @V hoist_select_@N(@M mask, @V a, @V b) {\n"
    "  return (@V)((mask & (@M)a) | (~mask & (@M)b));\n}";

// e^x is 2^n e^r, where |r| <= ln(2) / 2. Two factors make 2^n, so that results may be subnormal or infinite.
constexpr std::string_view exp_helper = R"(static inline @V hoist_exp_@N(@V x) {
  const @V zero = {0}, rounder = zero + 12582912.0f;
  x = hoist_select_@N((@M)(x < -104.0f), zero - 104.0f, x);
  x = hoist_select_@N((@M)(x > 89.0f), zero + 89.0f, x);
  const @V rounded = hoist_fma_@N(x, zero + 1.44269504f, rounder), n = rounded - rounder;
  const @V r = hoist_fma_@N(n, zero - 1.42860682e-6f, hoist_fma_@N(n, zero - 0.693145752f, x));
  @V series = hoist_fma_@N(zero + 1.0f / 5040, r, zero + 1.0f / 720);
  series = hoist_fma_@N(series, r, zero + 1.0f / 120);
  series = hoist_fma_@N(series, r, zero + 1.0f / 24);
  series = hoist_fma_@N(series, r, zero + 1.0f / 6);
  series = hoist_fma_@N(series, r, zero + 0.5f);
  series = hoist_fma_@N(series, r, zero + 1.0f);
  series = hoist_fma_@N(series, r, zero + 1.0f);
  const @M power = (@M)rounded - (@M)rounder, half = power >> 1;
  return series * (@V)((half + 127) << 23) * (@V)((power - half + 127) << 23);
})";

bool has_real_lanes(const Type& type) { return type.name == "float" || type.name == "double"; }
int bits_of(const Type& type) {
  return type.lanes * (type.name == "double" || type.name == "long" ? 64 : 32);
}

std::string helper_suffix(const Type& type) {
  return type.lanes > 1 ? type.name + "x" + std::to_string(type.lanes) : type.name;
}

std::string filled_in(std::string_view pattern, const Type& type) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '@') {
      text += pattern[at];
      continue;
    }
    const char hole = pattern[++at];
    text += hole == 'N' ? helper_suffix(type) : c_type(hole == 'M' ? mask_type(type) : type);
  }
  return text;
}

/// A helper that is one instruction of x86 where there is one for this type, and `portable` elsewhere.
std::string instruction_helper(const Type& type, const std::string& operation, const std::string& instruction,
                               std::initializer_list<const char*> parameters, const std::string& portable) {
  const int bits = bits_of(type);
  const bool is_double = type.name == "double";
  std::string declared;
  std::string passed;
  for (const std::string name : parameters) {
    declared += (declared.empty() ? "@V " : ", @V ") + name;
    passed += (passed.empty() ? "(__m" : ", (__m") + std::to_string(bits) + (is_double ? "d)" : ")") + name;
  }
  std::string text = "static inline @V hoist_" + operation + "_@N(" + declared + ") {\n";
  if (bits < 128 || bits > 512) return text + portable + "}";
  const std::string feature = bits == 512          ? "AVX512F"
                              : operation == "fma" ? "FMA"
                              : bits == 256        ? "AVX"
                                                   : "SSE2";
  return text + "#ifdef __" + feature + "__\n  return (@V)_mm" + (bits == 128 ? "" : std::to_string(bits)) +
         "_" + instruction + (is_double ? "_pd(" : "_ps(") + passed + ");\n#else\n" + portable + "#endif\n}";
}

/// Sets each lane of `a` to a function of the C library, and returns it.
std::string lane_by_lane(const Type& type, const std::string& function, const std::string& arguments) {
  return "  for (int i = 0; i < " + std::to_string(type.lanes) + "; i++) a[i] = __builtin_" + function +
         (type.name == "float" ? "f(" : "(") + arguments + ");\n  return a;\n";
}

std::string fma_helper(const Type& type) {
  const std::string unfused = "#else\n  return a * b + c;\n#endif\n";
  return instruction_helper(
      type, "fma", "fmadd", {"a", "b", "c"},
      type.lanes > 1
          ? "#ifdef __ARM_FEATURE_FMA\n" + lane_by_lane(type, "fma", "a[i], b[i], c[i]") + unfused
          : std::string("#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)\n  return __builtin_fma") +
                (type.name == "float" ? "f" : "") + "(a, b, c);\n" + unfused);
}

class Helpers {
 public:
  void add_needs_of(const Node& node) {
    add_type(node.type());
    if (node.is(Kind::binary) && (node.text() == "min" || node.text() == "max")) {
      add("static inline long hoist_" + node.text() + "(long a, long b) { return a " +
          (node.text() == "min" ? "<" : ">") + " b ? a : b; }");
    }
    if (node.is(Kind::prefetch)) {
      includes_.insert("#include <stdint.h>");
      add(prefetch_helper);
    }
    if (!node.is(Kind::call) || !node.text().starts_with("hoist_")) return;
    if (node.text() == "hoist_allocate") {
      includes_.insert({"#include <stdio.h>", "#include <stdlib.h>"});
      return add(allocate_helper);
    }
    const std::string name = node.text().substr(node.text().find('_') + 1);
    const std::string operation = name.substr(0, name.find('_'));
    const Type type{.name = node.type().name, .lanes = node.type().lanes};
    if (name == operation + "_" + helper_suffix(type)) add_operation(operation, type);
  }

  std::vector<std::string> take() && {
    definitions_.insert(definitions_.begin(), includes_.begin(), includes_.end());
    return std::move(definitions_);
  }

 private:
  void add(std::string_view text) {
    if (std::ranges::count(definitions_, text) == 0) definitions_.emplace_back(text);
  }

  void add_type(const Type& type) {
    if (type.lanes == 1 || !types_.insert(helper_suffix(type)).second) return;
    if (type.name == "int32_t") includes_.insert("#include <stdint.h>");
    add("typedef " + type.name + " " + c_type({.name = type.name, .lanes = type.lanes}) +
        " __attribute__((vector_size(" + std::to_string(type.lanes) + " * sizeof(" + type.name +
        ")), aligned(sizeof(" + type.name + ")), may_alias));");
  }

  void add_operation(const std::string& operation, const Type& type) {
    if (!operations_.insert(operation + helper_suffix(type)).second) return;
    if (type.lanes > 1) add(vector_arguments_helper);
    if (operation == "fma" || operation == "sqrt") {
      if (bits_of(type) >= 128) includes_.emplace(intrinsics_helper);
      return add(filled_in(operation == "fma" ? fma_helper(type)
                                              : instruction_helper(type, "sqrt", "sqrt", {"a"},
                                                                   lane_by_lane(type, "sqrt", "a[i]")),
                           type));
    }
    add_type(mask_type(type));
    if (operation == "select") return add(filled_in(select_helper, type));
    if (operation == "fabs") {
      return add(
          filled_in("static inline @V hoist_fabs_@N(@V a) { return (@V)((@M)a & ~(@M)-(@V){0}); }", type));
    }
    add_operation("select", type);
    if (operation == "exp") {
      add_operation("fma", type);
      return add(filled_in(exp_helper, type));
    }
    // As `fmin` and `fmax` do, these pass over a NaN.
    add(filled_in("static inline @V hoist_" + operation +
                      "_@N(@V a, @V b) {\n  return hoist_select_@N((@M)(a " +
                      (operation == "min" ? "<" : ">") + " b)" +
                      (has_real_lanes(type) ? " | (@M)(b != b)" : "") + ", a, b);\n}",
                  type));
  }

  std::set<std::string> includes_;
  std::vector<std::string> definitions_;
  std::set<std::string> types_;
  std::set<std::string> operations_;
};

}  // namespace

Type mask_type(const Type& vector) {
  return {.name = bits_of(vector) == 64 * vector.lanes ? "long" : "int32_t", .lanes = vector.lanes};
}

Node helper_call(std::string_view operation, std::vector<Node> arguments, const Type& type) {
  return call("hoist_" + std::string(operation) + "_" + helper_suffix(type), std::move(arguments), type);
}

std::vector<std::string> helpers_of(const Node& file) {
  Helpers helpers;
  any_node(file, [&](const Node& node) {
    helpers.add_needs_of(node);
    return false;
  });
  return std::move(helpers).take();
}

}  // namespace hoist::loops::detail
