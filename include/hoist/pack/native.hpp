#pragma once

/// \file
/// A pack's machine code, written ahead of time.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/machine/native.hpp"

namespace hoist::pack {

class Library;

/// The C++ file that `hoist generate` writes. It defines
///
///     hoist::pack::Library NAME(hoist::pack::Registry);
///
/// which gives the packs that `library` has loaded, with machine code for the choices of rules in each of
/// `strategies`. Any other choice is interpreted. `name` may have namespaces, as in `app::simplifier`.
[[nodiscard]] std::string generate_source(const Library& library, std::span<const std::string> strategies,
                                          std::string_view name);
/// A header that declares that function.
[[nodiscard]] std::string generate_header(std::string_view name);

namespace detail {

struct PrecompiledModule {
  std::string_view fingerprint;
  const void* module;
};

/// For the files that `hoist generate` writes. Needs no compiler.
[[nodiscard]] std::shared_ptr<NativeCode> use_precompiled(std::span<const PrecompiledModule> modules);

/// A C++ file that defines `std::shared_ptr<NativeCode> NAME()`, for `Registry::set_native_code`. It has the
/// parts of `strategies` that run on the general machine, and no pack's text.
[[nodiscard]] std::string generate_native_code(const Library& library,
                                               std::span<const std::string> strategies,
                                               std::string_view name);

}  // namespace detail
}  // namespace hoist::pack
