#include "helpers.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "emit_expression.hpp"
#include "helper_functions.hpp"
#include "hoist/match/detail/scalar.hpp"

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

constexpr std::string_view borrow_helper =
    R"(static void* hoist_borrow(void* workspace, long size, long offset, long bytes) {
  offset += (long)(-(uintptr_t)workspace % 64);
  return workspace && offset + bytes < size ? (char*)workspace + offset : hoist_allocate(bytes);
}

static void hoist_give_back(void* workspace, long size, void* memory) {
  if (!workspace || size <= 0 || (uintptr_t)memory - (uintptr_t)workspace >= (uintptr_t)size) free(memory);
})";

constexpr std::string_view threads_helper = R"(#ifdef _OPENMP
#include <omp.h>
#define hoist_thread() ((long)omp_get_thread_num())
#define hoist_threads() ((long)omp_get_max_threads())
#else
#define hoist_thread() 0L
#define hoist_threads() 1L
#endif)";

constexpr std::string_view prefetch_helper =
    "#define hoist_prefetch(array, index) \\\n"
    "  __builtin_prefetch((const void*)((uintptr_t)(array) + sizeof *(array) * (uintptr_t)(index)))";

// Helpers are inlined, so it does not matter how a machine with narrower vectors would pass their arguments.
constexpr std::string_view vector_arguments_helper = "#pragma GCC diagnostic ignored \"-Wpsabi\"";
constexpr std::string_view intrinsics_helper = "#ifdef __SSE2__\n#include <immintrin.h>\n#endif";

bool is_sized_integer(Number number) { return number >= Number::i8 && !is_real(number); }

std::optional<Helper::Job> extreme_job(const Node& node) {
  using Job = Helper::Job;
  const bool is_maximum = node.is(Operator::max);
  if (node.type().lanes == 1 && is_real(node.number())) return std::nullopt;
  const Node& second = node[1].is(Kind::broadcast) ? node[1][0] : node[1];
  if (second.is(Kind::real) && !std::isnan(second.label().real))
    return is_maximum ? Job::at_least : Job::at_most;
  return is_maximum ? Job::max : Job::min;
}

std::optional<Helper::Job> job_of(const Node& node) {
  using Job = Helper::Job;
  const auto for_vectors = [&](Job job) { return node.type().lanes > 1 ? std::optional(job) : std::nullopt; };
  switch (node.op()) {
    case Operator::min:
    case Operator::max:
      return extreme_job(node);
    case Operator::abs:
      return is_sized_integer(node.number()) ? Job::abs : for_vectors(Job::abs);
    case Operator::mul_add:
      return Job::fma;
    case Operator::saturate:
      return Job::saturate;
    case Operator::blend:
      return Job::select;
    case Operator::sqrt:
      return for_vectors(Job::sqrt);
    case Operator::floor:
      return for_vectors(Job::floor);
    case Operator::exp:
      return for_vectors(Job::exp);
    case Operator::log:
      return for_vectors(Job::log);
    case Operator::tanh:
      return for_vectors(Job::tanh);
    default:
      return std::nullopt;
  }
}

std::optional<Helper> helper_of(const Node& node) {
  if (node.is(Kind::binary) && (node.is(Operator::min) || node.is(Operator::max)))
    return Helper{node.is(Operator::min) ? Helper::Job::min : Helper::Job::max, index_type()};
  if (node.is(Kind::cast) && node.type().lanes > 1) {
    const Number from = node[0].number();
    if (is_real(from) || is_real(node.number()) || traits(from).bits == traits(node.number()).bits)
      return std::nullopt;
    return Helper{Helper::Job::resize, type_of(node.number(), node.type().lanes), from};
  }
  const std::optional<Helper::Job> job = node.is(Kind::operation)     ? job_of(node)
                                         : node.is(Kind::clamped_at)  ? Helper::Job::load_clamped
                                         : node.is(Kind::first_lanes) ? Helper::Job::first_lanes
                                         : node.is(Kind::store_lanes)
                                             ? std::optional(Helper::Job::store_lanes)
                                             : std::nullopt;
  if (!job) return std::nullopt;
  return Helper{*job, type_of(node.number(), node.type().lanes),
                node.is(Operator::saturate) ? node[0].number() : Number::none};
}

/// As the table of symbols names it.
std::string library_function(const Node& node) {
  if (!node.is(Kind::operation) || (!is_real(node.number()) && !node.is(Operator::abs))) return {};
  const auto* symbol =
      pack::matching::find_scalar_operation(term::Symbol(node.text()), pack::matching::Dialect::programs);
  if (symbol == nullptr) return {};
  if (!is_real(node.number())) return std::string(symbol->in_c.on_integers);
  return std::string(symbol->in_c.on_floats) + (node.number() == Number::f32 ? "f" : "");
}

class Helpers {
 public:
  void add_needs_of(const Node& node) {
    add_type(node.type());
    if (const std::optional<Type> detour = unsigned_detour(node)) add_type(*detour);
    if (const std::optional<Helper> helper = helper_of(node)) {
      add_function(*helper);
    } else if (!library_function(node).empty()) {
      include(is_real(node.number()) ? "math" : "stdlib");
    } else if (node.is(Kind::prefetch)) {
      include("stdint");
      add(prefetch_helper);
    } else if (node.is(Kind::call)) {
      add_called(node.text());
    }
  }

  std::vector<std::string> take() && {
    definitions_.insert(definitions_.begin(), includes_.begin(), includes_.end());
    return std::move(definitions_);
  }

 private:
  void include(const std::string& header) { includes_.insert("#include <" + header + ".h>"); }

  void add(std::string_view text) {
    if (std::ranges::count(definitions_, text) == 0) definitions_.emplace_back(text);
  }

  void add_called(std::string_view function) {
    if (function == thread_function || function == threads_function) includes_.emplace(threads_helper);
    if (function != allocate_function && function != borrow_function) return;
    include("stdio");
    include("stdlib");
    add(allocate_helper);
    if (function != borrow_function) return;
    include("stdint");
    add(borrow_helper);
  }

  void add_type(const Type& type) {
    if (type.lanes == 1) return;
    const std::string name = c_type({.name = type.name, .lanes = type.lanes});
    if (!defined_.insert(name).second) return;
    if (is_sized_integer(Type{type.name}.number())) include("stdint");
    add("typedef " + type.name + " " + name + " __attribute__((vector_size(" + std::to_string(type.lanes) +
        " * sizeof(" + type.name + ")), aligned(sizeof(" + type.name + ")), may_alias));");
  }

  void add_function(const Helper& helper) {
    if (!defined_.insert(helper.name()).second) return;
    const HelperDefinition definition = definition_of(helper);
    if (helper.type.lanes > 1) add(vector_arguments_helper);
    if (is_sized_integer(helper.type.number()) || helper.job == Helper::Job::saturate) include("stdint");
    if (definition.text.find("_mm") != std::string::npos) includes_.emplace(intrinsics_helper);
    std::vector<Type> types = {helper.type};
    if (helper.from != Number::none) types.push_back(type_of(helper.from, helper.type.lanes));
    for (const Type& type : types) {
      add_type(type);
      if (definition.text.find(c_type(mask_type(type))) != std::string::npos) add_type(mask_type(type));
    }
    for (const Type& type : definition.types) add_type(type);
    for (const Helper& called : definition.calls) add_function(called);
    add(definition.text);
  }

  std::set<std::string> includes_;
  std::vector<std::string> definitions_;
  /// The names of types and functions.
  std::set<std::string> defined_;
};

}  // namespace

Type mask_type(const Type& vector) {
  return type_of(integer_number(traits(vector.number()).bits, true), vector.lanes);
}

bool has_vector_form(Operator op, Number number) {
  using enum Operator;
  if (op == sin || op == cos || op == tan || op == pow) return false;
  return op != mod || !is_real(number);
}

std::string function_of(const Node& node) {
  const std::optional<Helper> helper = helper_of(node);
  return helper ? helper->name() : library_function(node);
}

std::optional<Type> unsigned_detour(const Node& node) {
  const bool may_overflow =
      node.is(Operator::add) || node.is(Operator::sub) || node.is(Operator::mul) || node.is(Operator::neg);
  const NumberTraits& number = traits(node.number());
  if (!node.is(Kind::operation) || node.type().lanes == 1 || !number.is_signed || !may_overflow)
    return std::nullopt;
  return type_of(integer_number(number.bits, false), node.type().lanes);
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
