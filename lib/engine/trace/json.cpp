#include "json.hpp"

#include <array>
#include <charconv>

namespace hoist::trace::detail {

void append_number(std::string& out, std::uint64_t number) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

std::string json_form(const Form& form) {
  std::string out = R"({"label":)" + json_string(form.label);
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
