#pragma once

/// \file
/// Rules as machine code. Results and limits are those of the interpreter.

#include <memory>
#include <string>

namespace hoist::pack {

/// A source of machine code for choices of rules: set `RuleSet::Options::native` to one.
class NativeCode {
 public:
  virtual ~NativeCode() = default;
  /// The module that this generated C++ defines, which lives as long as the process; or null, to have the
  /// rules interpreted. Throws `support::InputError`.
  [[nodiscard]] virtual const void* load(const std::string& definitions) = 0;
};

/// The options of `compile_natively`.
struct CompilerOptions {
  /// The C++ compiler. By default it is `$HOIST_CXX`, or else the first of `c++`, `g++` and `clang++` on the
  /// path.
  std::string compiler = {};
  /// Where built rules are kept. By default it is `$HOIST_CACHE`, or else `hoist` in `$XDG_CACHE_HOME` or
  /// `~/.cache`.
  std::string cache_directory = {};
};

/// Builds each choice of rules with the system's C++ compiler when it is first used, and caches it by
/// content.
[[nodiscard]] std::shared_ptr<NativeCode> compile_natively(CompilerOptions options = {});

}  // namespace hoist::pack
