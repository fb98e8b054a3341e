#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "hoist/data/tensor.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::lower {
namespace {

/// Takes the next number off the front of `text`, past spaces and comments.
std::int64_t take_pgm_number(const std::string& name, std::string_view& text) {
  for (;; text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()))) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with('#')) break;
  }
  std::int32_t number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || number < 0) {
    throw support::InputError(
        name + (text.empty() ? ": the PGM image is cut short" : ": the PGM image has a bad number"));
  }
  text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  return number;
}

/// The length of what lies between a binary image's white and its `raster_size` bytes of pixels.
std::size_t pgm_header_end(std::string_view rest, std::size_t raster_size) {
  // Some tools write more there than the format allows, which shows in the size of the file.
  const std::string_view extra = rest.substr(0, rest.size() - raster_size);
  const bool is_comment = extra.find('#') == extra.find_first_not_of(" \t\r\n") &&
                          extra.find('#') != std::string_view::npos && extra.ends_with('\n');
  if (extra == "\r\n" || is_comment) return extra.size();
  // One space ends the header. A comment counts as the line end that closes it.
  return rest.starts_with('#') ? std::min(rest.find_first_of("\r\n"), rest.size() - 1) + 1 : 1;
}

}  // namespace

Tensor parse_pgm(const std::string& name, std::string_view bytes) {
  const bool is_plain = bytes.starts_with("P2");
  if (!is_plain && !bytes.starts_with("P5"))
    throw support::InputError(name + ": this is not a grey PGM image (P2 or P5)");
  bytes.remove_prefix(2);
  const std::int64_t width = take_pgm_number(name, bytes);
  const std::int64_t height = take_pgm_number(name, bytes);
  const std::int64_t white = take_pgm_number(name, bytes);
  if (white < 1 || white > UINT16_MAX)
    throw support::InputError(name + ": a PGM image's white must be from 1 to 65535");

  Tensor image{{height, width}, {}};
  const std::size_t depth = white > UINT8_MAX && !is_plain ? 2 : 1;
  const auto pixels = static_cast<std::size_t>(width * height);
  const auto need = [&](bool is_there) {
    if (is_there) return;
    throw support::InputError(
        fmt::format("{}: the PGM image of {} pixels is cut short", name, image.shape_text()));
  };
  need(!bytes.empty() && pixels <= (bytes.size() - 1) / depth);
  if (!is_plain) bytes.remove_prefix(pgm_header_end(bytes, pixels * depth));
  need(pixels <= bytes.size() / depth);
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  image.values.reserve(pixels);
  for (std::size_t at = 0; at < pixels; ++at) {
    const std::int64_t value = is_plain     ? take_pgm_number(name, bytes)
                               : depth == 1 ? byte(at)
                                            : 256 * byte(2 * at) + byte(2 * at + 1);
    if (value > white) {
      const auto row_length = static_cast<std::size_t>(width);
      throw support::InputError(
          fmt::format("{}: the pixel in row {}, column {} is {}, above the image's maximum of {}", name,
                      at / row_length + 1, at % row_length + 1, value, white));
    }
    image.values.push_back(static_cast<double>(value));
  }
  return image;
}

unsigned char pixel(double value) {
  return static_cast<unsigned char>(value > 0 ? std::lround(std::min(value, 255.0)) : 0);
}

std::string format_pgm(const Tensor& tensor) {
  std::string bytes = fmt::format("P5\n{} {}\n255\n", tensor.shape.at(1), tensor.shape.at(0));
  for (const double value : tensor.values) bytes += static_cast<char>(pixel(value));
  return bytes;
}

}  // namespace hoist::lower
