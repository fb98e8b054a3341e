#include <hoist/trace/form.hpp>

#include <utility>

namespace hoist::trace {

Form Form::infix(std::string label, std::string_view sign, std::uint32_t precedence) {
  return {.label = std::move(label),
          .text = {"", ' ' + std::string(sign) + ' ', ""},
          .precedence = precedence,
          .operands = {precedence, precedence + 1}};
}

Form Form::prefix(std::string label, std::string_view sign, std::uint32_t precedence) {
  return {.label = std::move(label),
          .text = {std::string(sign), ""},
          .precedence = precedence,
          .operands = {precedence + 1}};
}

}  // namespace hoist::trace
