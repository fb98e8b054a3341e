#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "hoist/builtin.hpp"
#include "native_headers.inc"

namespace hoist::builtin {

pack::Registry registry() {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> files = {
#include "packs.inc"
  };
  pack::Registry registry;
  for (const auto& [file, text] : files) {
    registry.add_pack(std::string(file.substr(0, file.rfind('.'))), std::string(text));
  }
#include "native_calls.inc"
  return registry;
}

}  // namespace hoist::builtin
