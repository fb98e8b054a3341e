#include "emit/writer.hpp"

#include <hoist/support/c_literal.hpp>

namespace hoist::tym {

void Writer::enclose(std::size_t first) {
  if (lines_.size() <= first + 1) return;
  const auto start = lines_.begin() + static_cast<std::ptrdiff_t>(first);
  for (auto inner = start; inner != lines_.end(); ++inner) inner->text.insert(0, "  ");
  lines_.insert(start, {std::string(2 * depth_, ' ') + "{", start->source_line});
  line("}");
}

std::string Writer::text(const std::string& file) const {
  std::string out;
  std::size_t implied = 0;
  for (const Line& next : lines_) {
    const bool holds_code = next.text.find_first_not_of(" {}") != std::string::npos;
    if (holds_code && next.source_line != implied) {
      out += "#line " + std::to_string(next.source_line) +
             (implied == 0 ? " " + support::c_string_literal(file) : "") + "\n";
      implied = next.source_line;
    }
    out += next.text + "\n";
    if (implied != 0) ++implied;
  }
  return out;
}

}  // namespace hoist::tym
