#pragma once

// Rules as machine code. Results and limits are those of the interpreter.

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace hoist::pack {

class Library;

/// A source of machine code for choices of rules: set `RuleSet::Options::native` to one.
class NativeCode {
 public:
  virtual ~NativeCode() = default;
  /// The module that this generated C++ defines, which lives as long as the process; or null, to have the
  /// rules interpreted. Throws `support::InputError`.
  [[nodiscard]] virtual const void* load(const std::string& definitions) = 0;
};

struct CompilerOptions {
  /// By default `$HOIST_CXX`, else the first of `c++`, `g++` and `clang++` on the path.
  std::string compiler = {};
  /// By default `$HOIST_CACHE`, else `hoist` in `$XDG_CACHE_HOME` or `~/.cache`.
  std::string cache_directory = {};
};

/// Builds each choice of rules with the system's C++ compiler when it is first used, and caches it by
/// content.
[[nodiscard]] std::shared_ptr<NativeCode> compile_natively(CompilerOptions options = {});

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

}  // namespace detail
}  // namespace hoist::pack
