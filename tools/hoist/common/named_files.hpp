#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/command.hpp"

namespace hoist::cli {

/// The files that a command line names. Positional arguments and `--input` are inputs. The files that they
/// lead to, such as a pack's imports, become inputs when they are read: see `support/input_guard.hpp`.
class NamedFiles {
 public:
  void add(const Parameter& parameter, const std::string& value);

  /// Throws `support::InputError` if an output is an input, or another output, before any work is done.
  void check() const;

 private:
  /// Each with the name of its option.
  std::vector<std::pair<std::string, std::string>> outputs_;
};

}  // namespace hoist::cli
