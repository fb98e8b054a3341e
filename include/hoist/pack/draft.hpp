#pragma once

#include <map>
#include <string>
#include <vector>

#include "hoist/pack/library.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::pack {

/// All that could be read of a pack, whatever its errors. With no diagnostics, it is loaded and can be run.
struct Draft {
  /// Owns the pack and its imports.
  Library library;
  /// The pack as far as it could be read. It is null only if the file is missing or is not text.
  const Pack* pack = nullptr;
  /// The errors of the pack and of its imports.
  std::vector<support::Diagnostic> diagnostics = {};
};

/// Reads the pack at `path` into a new library. `unsaved` maps paths, which need not exist, to the texts
/// that an editor holds for this pack or its imports. Bad input does not throw.
[[nodiscard]] Draft read_draft(const std::string& path, const std::map<std::string, std::string>& unsaved,
                               Registry registry = {});

}  // namespace hoist::pack
