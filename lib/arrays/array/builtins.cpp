#include "builtins.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "hoist/term/parser.hpp"

namespace hoist::array::detail {
namespace {

Builtin derived(std::string_view name, std::string_view parameters, std::string_view definition) {
  return {.name = name, .parameters = parameters, .definition = term::parse(definition).share()};
}

std::vector<Builtin> all_builtins() {
  using enum Primitive;
  // clang-format off
  return {
      {"true", "", truth}, {"false", "", truth},
      {"if", "xxx", if_}, {"select", "xxx", if_}, {"pair", "xx", pair}, {"fst", "x", fst}, {"snd", "x", snd},

      {"map", "fa", map},
      {"mapSeq", "fa", map, Schedule::sequential},
      {"mapSeqUnroll", "fa", map, Schedule::unrolled},
      {"mapVec", "fa", map, Schedule::vector},
      {"mapStream", "fa", map, Schedule::stream},
      {"mapPar", "fa", map, Schedule::parallel},
      {"reduce", "fxa", reduce},
      {"reduceSeq", "fxa", reduce, Schedule::sequential},
      {"reduceSeqUnroll", "fxa", reduce, Schedule::unrolled},
      {"ifold", "fxx", ifold, Schedule::sequential},

      {"zip", "aa", zip}, {"split", "na", split}, {"join", "a", join}, {"transpose", "a", transpose},
      {"slide", "nna", slide}, {"pad", "nna", pad}, {"padConst", "nnxa", pad_const}, {"extend", "na", extend},
      {"take", "na", take}, {"drop", "na", drop}, {"indices", "n", indices}, {"get", "xa", get},
      {"length", "a", length}, {"toMem", "x", to_mem}, {"circularBuffer", "na", circular_buffer},
      {"rotateValues", "na", rotate_values}, {"asVector", "na", as_vector}, {"asScalar", "a", join},
      {"broadcast", "x", broadcast},

      detail::derived("id", "x", "fun x => x"),
      detail::derived("generate", "nf", "fun n f => map(f, indices(n))"),
      detail::derived("build", "nf", "fun n f => map(f, indices(n))"),
      detail::derived("unzip", "a", "fun ps => pair(map(fun p => fst(p), ps), map(fun p => snd(p), ps))"),
      detail::derived("sum", "a", "fun xs => reduce(add, 0, xs)"),
      detail::derived("dot", "aa", "fun xs ys => reduce(add, 0, map(fun p => fst(p) * snd(p), zip(xs, ys)))"),
      detail::derived("map2D", "fa", "fun f xs => map(fun row => map(f, row), xs)"),
      detail::derived("pad2D", "na", "fun n xs => pad2D(n, n, n, n, xs)"),
      detail::derived("pad2D", "nna", "fun l r xs => pad2D(l, r, l, r, xs)"),
      detail::derived("pad2D", "nnnna", "fun t b l r xs => pad(t, b, map(fun row => pad(l, r, row), xs))"),
      detail::derived("padConst2D", "nxa", "fun n v xs => padConst2D(n, n, n, n, v, xs)"),
      detail::derived("padConst2D", "nnxa", "fun l r v xs => padConst2D(l, r, l, r, v, xs)"),
      detail::derived("padConst2D", "nnnnxa",
                      "fun t b l r v xs => map(fun row => padConst(l, r, v, row), padConst(t, b, v, xs))"),
      detail::derived("slide2D", "na", "fun k xs => slide2D(k, 1, k, 1, xs)"),
      detail::derived("slide2D", "nna", "fun k s xs => slide2D(k, s, k, s, xs)"),
      detail::derived("slide2D", "nnnna",
                      "fun h down w across xs => slide(h, down, xs) |> map(fun rows => "
                      "transpose(rows) |> slide(w, across) |> map(fun columns => transpose(columns)))"),
  };
  // clang-format on
}

const std::unordered_map<term::Symbol, std::vector<Builtin>>& builtin_table() {
  static const auto table = [] {
    std::unordered_map<term::Symbol, std::vector<Builtin>> by_name;
    for (const Builtin& builtin : all_builtins()) by_name[term::Symbol(builtin.name)].push_back(builtin);
    // In the order of `Primitive`.
    constexpr std::array in_sizes{"add", "sub", "mul", "div", "mod", "ceilDiv", "min", "max", "neg"};
    for (const ScalarOperation& operation : pack::matching::scalar_operations()) {
      if (!operation.in(pack::matching::Dialect::programs)) continue;
      const auto primitive =
          static_cast<Primitive>(std::ranges::find(in_sizes, operation.name) - in_sizes.begin());
      by_name[term::Symbol(operation.name)] = {
          {operation.name, operation.arity == 1 ? "x" : "xx", primitive, Schedule::none, &operation}};
    }
    return by_name;
  }();
  return table;
}

}  // namespace

std::span<const Builtin> builtins_named(term::Symbol symbol) {
  const auto found = builtin_table().find(symbol);
  if (found == builtin_table().end()) return {};
  return found->second;
}

const Builtin* select_builtin(std::span<const Builtin> ways, std::size_t count, bool ends_in_array) {
  for (const Builtin& way : ways) {
    if (way.parameters.size() == count && (ends_in_array || &way == &ways.back())) return &way;
  }
  return nullptr;
}

std::vector<std::string> builtin_names() {
  std::vector<std::string> names;
  for (const auto& entry : builtin_table()) names.emplace_back(entry.first.name());
  std::ranges::sort(names);
  return names;
}

}  // namespace hoist::array::detail
