#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "hoist/mote/compiler.hpp"

namespace hoist::mote {
namespace {

std::string xml_text(const std::string& text) {
  std::string safe;
  for (const char letter : text)
    safe += letter == '<'   ? "&lt;"
            : letter == '>' ? "&gt;"
            : letter == '&' ? "&amp;"
                            : std::string(1, letter);
  return safe;
}

std::string svg_number(const char* attribute, double value) {
  const long tenths = std::lround(value * 10);
  return fmt::format(" {}=\"{}.{}\"", attribute, tenths / 10, tenths % 10);
}

/// Time runs to the right and offsets upwards. Each phase is as wide as the next, and within it the moments
/// at which a lifetime starts or ends are evenly spaced.
class MemoryMap {
 public:
  explicit MemoryMap(const Memory& memory) : memory_(memory) {
    for (const Phase& phase : memory.phases) {
      moments_.insert(moments_.end(), {phase.time.lower, phase.time.upper});
      phase_width_ = std::max(phase_width_, letter_width * static_cast<double>(phase.name.size() + 2));
    }
    for (const Array& array : memory.arrays) {
      for (const auto& live : array.live) moments_.insert(moments_.end(), {live.lower, live.upper});
    }
    std::ranges::sort(moments_);
    moments_.erase(std::unique(moments_.begin(), moments_.end()), moments_.end());
    const auto phases = static_cast<double>(std::max<std::size_t>(memory.phases.size(), 1));
    phase_width_ = std::max(phase_width_, 860 / phases);
    right_ = left + phases * phase_width_;
  }

  std::string draw() && {
    svg_ = "<svg xmlns=\"http://www.w3.org/2000/svg\"" + svg_number("width", right_ + 20) +
           svg_number("height", bottom + 40) +
           " font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" "
           "fill=\"white\"/>\n";
    label(left, 22, "start",
          fmt::format("Arena: {} bytes. Without sharing: {}. Lower bound: {}.", memory_.bytes,
                      memory_.unshared_bytes, memory_.lower_bound));
    for (std::size_t index = 0; index < memory_.phases.size(); ++index) {
      const double start = left + static_cast<double>(index) * phase_width_;
      box(start, top, start + phase_width_, bottom + 28,
          index % 2 == 0 ? "fill=\"#f0f0f0\"" : "fill=\"#fafafa\"", memory_.phases[index].name);
      label(start + phase_width_ / 2, bottom + 19, "middle", memory_.phases[index].name);
    }
    for (const std::int64_t offset : {std::int64_t{0}, memory_.bytes / 2, memory_.bytes})
      label(left - 8, y(offset) + 4, "end", std::to_string(offset));
    for (std::size_t index = 0; index < memory_.arrays.size(); ++index)
      draw_array(memory_.arrays[index], index);
    return svg_ + "</svg>\n";
  }

 private:
  static constexpr double left = 80;
  static constexpr double top = 36;
  static constexpr double bottom = 436;
  static constexpr double letter_width = 7;

  [[nodiscard]] double x(std::int64_t time) const {
    const auto rank = [&](std::int64_t moment) {
      return static_cast<double>(std::ranges::lower_bound(moments_, moment) - moments_.begin());
    };
    const auto phase =
        std::ranges::lower_bound(memory_.phases, time, {}, [](const Phase& each) { return each.time.upper; });
    if (phase == memory_.phases.end()) return right_;
    const double start = rank(phase->time.lower);
    return left + phase_width_ * (static_cast<double>(phase - memory_.phases.begin()) +
                                  (rank(time) - start) / (rank(phase->time.upper) - start));
  }

  [[nodiscard]] double y(std::int64_t offset) const {
    return bottom - (bottom - top) * static_cast<double>(offset) /
                        static_cast<double>(std::max<std::int64_t>(memory_.bytes, 1));
  }

  void draw_array(const Array& array, std::size_t index) {
    const std::string style = fmt::format("fill=\"hsl({},60%,78%)\" stroke=\"#444\" stroke-width=\"0.5\"",
                                          (210 + index * 137) % 360);
    const std::string details =
        fmt::format("{}: {}, {} bytes at {}", array.name, array.type, array.bytes, array.offset);
    const double high = y(array.offset + array.bytes);
    const double low = y(array.offset);
    for (const auto& live : array.live) {
      const double start = x(live.lower);
      const double end = x(live.upper);
      box(start, high, end, low, style, details);
      for (const std::string& name : {array.name, array.name.substr(array.name.rfind('.') + 1)}) {
        if (low - high < 12 || end - start < letter_width * static_cast<double>(name.size())) continue;
        label((start + end) / 2, (low + high) / 2 + 4, "middle", name);
        break;
      }
    }
  }

  void box(double start, double high, double end, double low, const std::string& style,
           const std::string& title) {
    svg_ += fmt::format("<rect{}{}{}{} {}><title>{}</title></rect>\n", svg_number("x", start),
                        svg_number("y", high), svg_number("width", end - start),
                        svg_number("height", std::max(low - high, 0.5)), style, xml_text(title));
  }

  void label(double across, double down, const std::string& anchor, const std::string& text) {
    svg_ += fmt::format("<text{}{} text-anchor=\"{}\">{}</text>\n", svg_number("x", across),
                        svg_number("y", down), anchor, xml_text(text));
  }

  const Memory& memory_;
  std::vector<std::int64_t> moments_;
  double phase_width_ = 0;
  double right_ = 0;
  std::string svg_;
};

}  // namespace

std::string draw_map(const Memory& memory) { return MemoryMap(memory).draw(); }

}  // namespace hoist::mote
