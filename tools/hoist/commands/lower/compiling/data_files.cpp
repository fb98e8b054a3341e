#include "data_files.hpp"

#include <algorithm>
#include <cctype>
#include <iostream>
#include <utility>

#include <hoist/data/png.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/support/files.hpp>

#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

/// Standard output takes CSV.
std::string format_named_by(const std::string& path) {
  if (path == "-") return ".csv";
  std::string extension = path.substr(std::min(path.rfind('.'), path.size()));
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return extension;
}

}  // namespace

lower::Tensor read_tensor(const std::string& path, std::size_t rank) {
  std::string bytes = support::read_bytes(path);
  const std::string extension = format_named_by(path);
  if (bytes.starts_with("\x89PNG")) return lower::parse_png(path, bytes, rank == 3);
  if (bytes.starts_with("\x93NUMPY")) return lower::parse_npy(path, bytes);
  const bool looks_like_pgm = bytes.starts_with("P5\n") || bytes.starts_with("P2\n");
  if (extension == ".pgm" || (looks_like_pgm && !path.ends_with(".csv")))
    return lower::parse_pgm(path, bytes);
  if (extension == ".npy") return lower::parse_npy(path, bytes);
  if (extension == ".png") return lower::parse_png(path, bytes, rank == 3);
  return lower::parse_csv(support::decode_source(path, std::move(bytes)));
}

void check_output_path(const std::string& path, const array::Type& type) {
  const std::string format = format_named_by(path);
  if (format == ".npy" || format == ".csv") return;
  if (format != ".pgm" && format != ".png") {
    throw support::InputError({}, "the name '" + path + "' does not tell which format to write",
                              "end it in .npy, .csv, .pgm or .png");
  }
  const std::vector<array::Size> shape = type.shape();
  const bool is_colour = format == ".png" && shape.size() == 3 && shape[2] == array::Size(3);
  if (!type.innermost().is_scalar() || (shape.size() != 2 && !is_colour)) {
    throw support::InputError(
        {}, "the result has type " + type.to_string() + ", which is no " + format + " image",
        "write it as .npy");
  }
}

void write_tensor(const std::string& path, const lower::Tensor& tensor, array::Scalar scalar) {
  const std::string format = format_named_by(path);
  write_output(path, with_progress("writing the result", [&] {
                 if (format == ".npy") return lower::format_npy(tensor, scalar);
                 if (format == ".csv") return lower::format_csv(tensor, scalar);
                 return format == ".pgm" ? lower::format_pgm(tensor) : lower::format_png(path, tensor);
               }));
  if (format == ".npy" || format == ".csv") return;
  const auto clamped =
      std::ranges::count_if(tensor.values, [](double value) { return !(value > -0.5 && value < 255.5); });
  if (clamped > 0)
    std::cerr << path << ": warning: " << clamped << " values lay outside 0 to 255, and were clamped\n";
}

}  // namespace hoist::cli
