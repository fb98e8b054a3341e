#include "data_files.hpp"

#include <png.h>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <utility>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/files.hpp>

#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

constexpr std::uint64_t max_png_pixels = std::uint64_t{1} << 27;

[[noreturn]] void refuse_png(const std::string& path, png_image& image, const std::string& why) {
  png_image_free(&image);
  throw support::InputError(path + ": " + why);
}

template <class Sample>
std::vector<double> png_samples(const std::string& path, png_image& image, std::size_t colours) {
  const std::size_t channels = PNG_IMAGE_PIXEL_CHANNELS(image.format);
  std::vector<Sample> samples(std::size_t{image.width} * image.height * channels);
  if (png_image_finish_read(&image, nullptr, samples.data(), 0, nullptr) == 0) {
    refuse_png(path, image, std::string("the PNG image is damaged: ") + image.message);
  }
  std::vector<double> values;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (index % channels < colours) values.push_back(samples[index]);
  }
  return values;
}

lower::Tensor parse_png(const std::string& path, const std::string& bytes, bool in_colour) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) {
    refuse_png(path, image, std::string("the PNG image is damaged: ") + image.message);
  }
  if (std::uint64_t{image.width} * image.height > max_png_pixels) {
    refuse_png(path, image, "the image has more than " + std::to_string(max_png_pixels) + " pixels");
  }
  // Reading the alpha channel, to drop it, keeps the library from blending the image with a background.
  image.format = (image.format & (PNG_FORMAT_FLAG_LINEAR | PNG_FORMAT_FLAG_ALPHA)) |
                 (in_colour ? PNG_FORMAT_FLAG_COLOR : 0U);
  lower::Tensor tensor{{image.height, image.width}, {}};
  if (in_colour) tensor.shape.push_back(3);
  const bool is_wide = (image.format & PNG_FORMAT_FLAG_LINEAR) != 0;
  tensor.values =
      (is_wide ? png_samples<png_uint_16> : png_samples<png_byte>)(path, image, in_colour ? 3 : 1);
  return tensor;
}

std::string format_png(const std::string& path, const lower::Tensor& tensor) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(tensor.shape[1]),
                  .height = static_cast<png_uint_32>(tensor.shape[0]),
                  .format = tensor.shape.size() == 3 ? PNG_FORMAT_FLAG_COLOR : 0U};
  std::vector<png_byte> samples(tensor.values.size());
  std::ranges::transform(tensor.values, samples.begin(), lower::pixel);
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, samples.data(), 0, nullptr) == 0) {
    refuse_png(path, image, std::string("the result cannot be a PNG image: ") + image.message);
  }
  bytes.resize(size);
  return bytes;
}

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
  if (bytes.starts_with("\x89PNG")) return parse_png(path, bytes, rank == 3);
  if (bytes.starts_with("\x93NUMPY")) return lower::parse_npy(path, bytes);
  const bool looks_like_pgm = bytes.starts_with("P5\n") || bytes.starts_with("P2\n");
  if (extension == ".pgm" || (looks_like_pgm && !path.ends_with(".csv")))
    return lower::parse_pgm(path, bytes);
  if (extension == ".npy") return lower::parse_npy(path, bytes);
  if (extension == ".png") return parse_png(path, bytes, rank == 3);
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
                 return format == ".pgm" ? lower::format_pgm(tensor) : format_png(path, tensor);
               }));
  if (format == ".npy" || format == ".csv") return;
  const auto clamped =
      std::ranges::count_if(tensor.values, [](double value) { return !(value > -0.5 && value < 255.5); });
  if (clamped > 0)
    std::cerr << path << ": warning: " << clamped << " values lay outside 0 to 255, and were clamped\n";
}

}  // namespace hoist::cli
