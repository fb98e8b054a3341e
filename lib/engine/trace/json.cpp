#include "json.hpp"

#include <array>
#include <bit>
#include <charconv>

namespace hoist::trace::detail {

void append_number(std::string& out, std::uint64_t number) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

void append_number(TextBuffer& out, std::uint64_t number) {
  constexpr std::size_t most_digits = 20;
  char* start = out.room_for(most_digits);
  if (std::endian::native != std::endian::little || number == 0 || number >= 100'000'000) {
    out.end_ = std::to_chars(start, start + most_digits, number).ptr;
    return;
  }
  // Most of a trace is short numbers. This splits one into eight digits side by side, without a branch: into
  // halves, quarters and eighths, each time dividing by a multiplication and a shift.
  const std::uint64_t halves = number / 10'000 | (number % 10'000) << 32U;
  const std::uint64_t hundreds = (halves * 10'486 >> 20U) & 0x0000007F0000007FULL;
  const std::uint64_t quarters = hundreds | (halves - 100 * hundreds) << 16U;
  const std::uint64_t tens = (quarters * 103 >> 10U) & 0x000F000F000F000FULL;
  const std::uint64_t digits = tens | (quarters - 10 * tens) << 8U;
  const auto leading_zeros = static_cast<unsigned>(std::countr_zero(digits)) / 8;
  const std::uint64_t text = (digits | 0x3030303030303030ULL) >> (8 * leading_zeros);
  std::memcpy(start, &text, sizeof(text));
  out.end_ = start + sizeof(text) - leading_zeros;
}

void TextBuffer::grow(std::size_t count) {
  const std::size_t used = size();
  bytes_.resize(2 * used + count);
  end_ = bytes_.data() + used;
  limit_ = bytes_.data() + bytes_.size();
}

std::string json_form(const Form& form) {
  return R"({"label":)" + json_string(form.label) + json_after_label(form);
}

std::string json_after_label(const Form& form) {
  std::string out;
  if (!form.data.empty()) out += R"(,"data":)" + json_string(form.data);
  if (!form.text.empty()) append_strings(out += R"(,"text":)", form.text);
  if (form.precedence != Form::tightest) append_number(out += R"(,"precedence":)", form.precedence);
  if (!form.operands.empty()) append_numbers(out += R"(,"operands":)", form.operands);
  if (form.binder) {
    out += R"(,"binder":{"lead":)" + json_string(form.binder->lead) + R"(,"name":)" +
           json_string(form.binder->name);
    out += R"(,"from_child":)" + std::to_string(form.binder->from_child) + '}';
  }
  if (form.variable) append_number(out += R"(,"variable":)", *form.variable);
  return out + '}';
}

}  // namespace hoist::trace::detail
