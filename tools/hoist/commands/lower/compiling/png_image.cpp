#include "png_image.hpp"

#include <png.h>

#include <algorithm>
#include <csetjmp>
#include <cstring>
#include <new>
#include <vector>

#include <hoist/support/diagnostic.hpp>

namespace hoist::cli {
namespace {

constexpr std::uint64_t max_png_pixels = std::uint64_t{1} << 27;

/// libpng's full interface. Its simplified one corrects for gamma, and multiplies wide samples by alpha.
class PngReader {
 public:
  PngReader(const std::string& path, std::string_view bytes)
      : path_(path),
        unread_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error,
                                    [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  lower::Tensor read(bool in_colour) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, this, on_read);
    catching_errors([&] { png_read_info(png_, info_); });
    const png_uint_32 height = png_get_image_height(png_, info_);
    const png_uint_32 width = png_get_image_width(png_, info_);
    if (std::uint64_t{width} * height > max_png_pixels) {
      throw support::InputError(path_ + ": the image has more than " + std::to_string(max_png_pixels) +
                                " pixels");
    }
    catching_errors([&] { choose_format(in_colour); });

    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    std::vector<png_byte> samples(row_bytes * height);
    std::vector<png_bytep> rows(height);
    for (std::size_t row = 0; row < height; ++row) rows[row] = &samples[row * row_bytes];
    catching_errors([&] { png_read_image(png_, rows.data()); });

    lower::Tensor tensor{{height, width}, {}};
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
      // Colours are mixed as light. Where a file does not say, its 8 bits are sRGB, and its 16 are linear.
      if (png_get_bit_depth(png_, info_) < 16 && png_get_valid(png_, info_, PNG_INFO_gAMA) == 0) {
        png_set_gamma_fixed(png_, PNG_DEFAULT_sRGB, PNG_DEFAULT_sRGB);
      }
      png_set_rgb_to_gray_fixed(png_, PNG_ERROR_ACTION_NONE, PNG_RGB_TO_GRAY_DEFAULT,
                                PNG_RGB_TO_GRAY_DEFAULT);
    }
    png_read_update_info(png_, info_);
  }

  /// libpng reports an error by a jump out of `call`, which therefore must hold nothing with a destructor.
  template <class Call>
  void catching_errors(const Call& call) {
    if (setjmp(png_jmpbuf(png_)) != 0) {  // NOLINT(cert-err52-cpp)
      throw support::InputError(path_ + ": the PNG image is damaged: " + error_);
    }
    call();
  }

  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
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

lower::Tensor parse_png(const std::string& path, std::string_view bytes, bool in_colour) {
  return PngReader(path, bytes).read(in_colour);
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
    png_image_free(&image);
    throw support::InputError(path + ": the result cannot be a PNG image: " + image.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace hoist::cli
