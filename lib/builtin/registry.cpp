#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "hoist/builtin.hpp"
#include "native_headers.inc"

/// Written by cmake/ship_native_code.cpp.
std::shared_ptr<hoist::pack::NativeCode> hoist_shipped_native_code();

namespace hoist::builtin {

pack::Registry registry() {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> files = {
#include "packs.inc"
  };
  // Any later pack must not make a name of theirs ambiguous.
  const std::initializer_list<std::string_view> first_packs = {
      "arith", "convolution", "fsmooth", "fusion", "lambda", "linalg", "lowering", "tiling", "transpose"};
  pack::Registry registry;
  for (const auto& [file, text] : files) {
    const std::string_view name = file.substr(0, file.rfind('.'));
    registry.add_pack({std::string(name), std::string(text), std::ranges::count(first_packs, name) == 0});
  }
#include "native_calls.inc"
#ifdef HOIST_SHIPS_NATIVE_CODE
  registry.set_native_code(hoist_shipped_native_code());
#endif
  return registry;
}

}  // namespace hoist::builtin
