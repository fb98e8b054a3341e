#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hoist::support {

/// The most bytes that `read_bytes` takes by default: 2 GiB.
inline constexpr std::size_t default_file_limit = std::size_t{1} << 31;

/// The bytes of a file, or of standard input for `-`. Throws `InputError`.
[[nodiscard]] std::string read_bytes(const std::string& path, std::size_t max_bytes = default_file_limit);

/// Replaces a file in one step: after an error, the old one is still whole. Keeps its permissions and
/// follows symbolic links. Devices, pipes and `-` (standard output) are written directly.
/// Throws `InputError`.
void write_file_whole(const std::string& path, std::string_view bytes);

/// A new private folder, removed with all that it holds when this object is destroyed.
class TemporaryDirectory {
 public:
  /// Makes the folder.
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  /// The folder's path.
  [[nodiscard]] const std::string& path() const { return path_; }
  /// The path of `name` in the folder.
  [[nodiscard]] std::string file(std::string_view name) const;
  /// Writes `name`, making the folders on its way, and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::string path_;
};

}  // namespace hoist::support
