#include "builtins.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "hoist/term/parser.hpp"

namespace hoist::array::detail {
namespace {

std::vector<Builtin> all_builtins() {
  using enum Primitive;
  // clang-format off
  return {
      {"true", "", truth}, {"false", "", truth}, {"mulAdd", "xxx", mul_add},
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
      {"scan", "fxa", scan},
      {"scanVec", "fxa", scan, Schedule::vector},
      {"scatterBy", "ffaa", scatter},

      {"zip", "aa", zip}, {"split", "na", split}, {"join", "a", join}, {"transpose", "a", transpose},
      {"slide", "nna", slide}, {"pad", "nna", pad}, {"padConst", "nnxa", pad_const}, {"extend", "na", extend},
      {"take", "na", take}, {"drop", "na", drop}, {"indices", "n", indices}, {"get", "xa", get},
      {"length", "a", length}, {"toMem", "x", to_mem}, {"circularBuffer", "na", circular_buffer},
      {"rotateValues", "na", rotate_values}, {"asVector", "na", as_vector}, {"asScalar", "a", join},
      {"broadcast", "x", broadcast},
  };
  // clang-format on
}

const std::unordered_map<term::Symbol, std::vector<Builtin>>& builtin_table() {
  static const auto table = [] {
    std::unordered_map<term::Symbol, std::vector<Builtin>> by_name;
    for (const Builtin& builtin : all_builtins()) by_name[term::Symbol(builtin.name)].push_back(builtin);
    for (const auto& [name, parameters, definition] : pack::matching::derived_symbols()) {
      by_name[term::Symbol(name)].push_back(
          {.name = name, .parameters = parameters, .definition = term::parse(definition).share()});
    }
    for (const SizedType& type : pack::matching::sized_types())
      by_name[term::Symbol(type.name)] = {{type.name, "x", Primitive::cast}};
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

std::string_view builtin_name(Primitive primitive, Schedule schedule) {
  static const std::vector<Builtin> builtins = all_builtins();
  const auto found = std::ranges::find_if(
      builtins, [&](const Builtin& one) { return one.primitive == primitive && one.schedule == schedule; });
  return found == builtins.end() ? std::string_view() : found->name;
}

std::vector<std::string> builtin_names() {
  std::vector<std::string> names;
  for (const auto& entry : builtin_table()) names.emplace_back(entry.first.name());
  std::ranges::sort(names);
  return names;
}

}  // namespace hoist::array::detail
