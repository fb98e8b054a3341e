#include "hoist/data/png.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <cstring>
#include <new>
#include <vector>

#include "hoist/support/diagnostic.hpp"

namespace hoist::lower {
namespace {

constexpr std::uint64_t max_png_pixels = std::uint64_t{1} << 27;

/// Keeps libpng's message, in the string that is its error pointer.
void on_png_error(png_structp png, png_const_charp message) {
  *static_cast<std::string*>(png_get_error_ptr(png)) = message;
  png_longjmp(png, 1);
}

void on_png_warning(png_structp /*png*/, png_const_charp /*message*/) {}

/// libpng reports an error by a jump out of `call`, which therefore must hold nothing with a destructor.
template <class Call>
bool png_call_succeeds(png_structp png, const Call& call) {
  if (setjmp(png_jmpbuf(png)) != 0) return false;  // NOLINT(cert-err52-cpp)
  call();
  return true;
}

/// libpng's full interface. Its simplified one corrects for gamma, and multiplies wide samples by alpha.
class PngReader {
 public:
  PngReader(const std::string& path, std::string_view bytes)
      : path_(path),
        unread_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, &error_, on_png_error, on_png_warning)),
        info_(png_create_info_struct(png_)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Tensor read(bool in_colour) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_read_fn(png_, this, on_read);
    catching_errors([&] { png_read_info(png_, info_); });
    const png_uint_32 height = png_get_image_height(png_, info_);
    const png_uint_32 width = png_get_image_width(png_, info_);
    if (std::uint64_t{width} * height > max_png_pixels) {
      throw support::InputError(fmt::format("{}: the image has more than {} pixels", path_, max_png_pixels));
    }
    catching_errors([&] { choose_format(in_colour); });

    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    std::vector<png_byte> samples(row_bytes * height);
    std::vector<png_bytep> rows(height);
    for (std::size_t row = 0; row < height; ++row) rows[row] = &samples[row * row_bytes];
    catching_errors([&] { png_read_image(png_, rows.data()); });

    Tensor tensor{{height, width}, {}};
    if (in_colour) tensor.shape.push_back(3);
    const std::size_t sample_bytes = png_get_bit_depth(png_, info_) / 8U;
    tensor.values.reserve(samples.size() / sample_bytes);
    for (std::size_t at = 0; at < samples.size(); at += sample_bytes) {
      tensor.values.push_back(sample_bytes == 1 ? samples[at] : 256 * samples[at] + samples[at + 1]);
    }
    return tensor;
  }

 private:
  void choose_format(bool in_colour) {
    const bool has_colour = (png_get_color_type(png_, info_) & PNG_COLOR_MASK_COLOR) != 0;
    png_set_expand(png_);
    png_set_strip_alpha(png_);
    png_set_interlace_handling(png_);
    if (in_colour && !has_colour) png_set_gray_to_rgb(png_);
    if (!in_colour && has_colour) {
      // Colours are mixed as light. A file that does not say is sRGB, whatever its depth.
      if (png_get_valid(png_, info_, PNG_INFO_gAMA) == 0) {
        png_set_gamma_fixed(png_, PNG_DEFAULT_sRGB, PNG_DEFAULT_sRGB);
      }
      png_set_rgb_to_gray_fixed(png_, PNG_ERROR_ACTION_NONE, PNG_RGB_TO_GRAY_DEFAULT,
                                PNG_RGB_TO_GRAY_DEFAULT);
    }
    png_read_update_info(png_, info_);
  }

  template <class Call>
  void catching_errors(const Call& call) {
    if (!png_call_succeeds(png_, call))
      throw support::InputError(fmt::format("{}: the PNG image is damaged: {}", path_, error_));
  }

  static void on_read(png_structp png, png_bytep destination, std::size_t count) {
    std::string_view& unread = static_cast<PngReader*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) png_error(png, "read beyond end of data");
    std::memcpy(destination, unread.data(), count);
    unread.remove_prefix(count);
  }

  const std::string& path_;
  std::string_view unread_;
  std::string error_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

Tensor parse_png(const std::string& name, std::string_view bytes, bool in_colour) {
  return PngReader(name, bytes).read(in_colour);
}

std::string format_png(const std::string& name, const Tensor& tensor) {
  const auto height = static_cast<png_uint_32>(tensor.shape.at(0));
  const auto width = static_cast<png_uint_32>(tensor.shape.at(1));
  std::vector<png_byte> samples(tensor.values.size());
  std::ranges::transform(tensor.values, samples.begin(), pixel);
  std::string bytes;
  const auto append = [](png_structp png, png_bytep data, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(data), count);
  };

  std::string error = "out of memory";
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &error, on_png_error, on_png_warning);
  png_infop info = png_create_info_struct(png);
  const auto write = [&] {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    png_set_IHDR(png, info, width, height, 8,
                 tensor.shape.size() == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
    for (std::size_t row = 0; row < height; ++row)
      png_write_row(png, &samples[row * (samples.size() / height)]);
    png_write_end(png, info);
  };
  const bool is_written = info != nullptr && png_call_succeeds(png, write);
  png_destroy_write_struct(&png, &info);
  if (!is_written)
    throw support::InputError(fmt::format("{}: the result cannot be a PNG image: {}", name, error));
  return bytes;
}

}  // namespace hoist::lower
