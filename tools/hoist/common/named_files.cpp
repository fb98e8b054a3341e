#include "common/named_files.hpp"

#include <filesystem>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/input_guard.hpp>

namespace hoist::cli {
namespace {

/// Devices and pipes can take any number of outputs.
bool are_one_output_file(const std::string& first, const std::string& second) {
  namespace fs = std::filesystem;
  for (const std::string& path : {first, second}) {
    if (path.empty() || path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/"))
      return false;
  }
  std::error_code error;
  if (fs::exists(first, error))
    return fs::is_regular_file(first, error) && fs::equivalent(first, second, error);
  const fs::path place = fs::weakly_canonical(fs::absolute(first), error);
  return !error && place == fs::weakly_canonical(fs::absolute(second), error);
}

}  // namespace

void NamedFiles::add(const Parameter& parameter, const std::string& value) {
  const std::string name = parameter.names.substr(parameter.names.rfind(',') + 1);
  if (parameter.is_output || name == "--output" || name.starts_with("--trace")) {
    outputs_.emplace_back(name, value);
  } else if (!name.starts_with('-') || name == "--input") {
    support::note_input(value);
  }
}

void NamedFiles::check() const {
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    support::refuse_to_replace_input(output->second);
    for (auto earlier = outputs_.begin(); earlier != output; ++earlier) {
      if (!are_one_output_file(earlier->second, output->second)) continue;
      throw support::InputError(
          {}, earlier->first + " and " + output->first + " would both write '" + output->second + "'",
          "give each a file of its own");
    }
  }
}

}  // namespace hoist::cli
