#include "checker.hpp"
#include "operators.hpp"

namespace hoist::mote::detail {
namespace {

/// The C type that a conversion reads; empty for a pointer.
std::string format_type(std::string_view length, char conversion) {
  if (std::string_view("fFeEgGaA").find(conversion) != std::string_view::npos)
    return length == "L" ? "long double" : "double";
  if (conversion == 's' || conversion == 'p') return "";
  const bool is_signed = conversion == 'd' || conversion == 'i' || conversion == 'c';
  if (length == "z") return "size_t";
  if (length == "j") return is_signed ? "intmax_t" : "uintmax_t";
  return std::string(is_signed ? "" : "unsigned ") + (length == "l"    ? "long"
                                                      : length == "ll" ? "long long"
                                                                       : "int");
}

Tree formatted_argument(const Tree& value, const std::string& type, char conversion) {
  if (conversion == 'p' || conversion == 's') {
    const bool is_number = value->type.number() != nullptr && !value->type.is_array();
    const bool is_text =
        !value->type.is_array() || (value->type.shape.size() == 1 && value->type.number() != nullptr &&
                                    value->type.number()->bytes == 1);
    if (is_number || (conversion == 's' && !is_text)) {
      throw InputError(value->place,
                       std::string("%") + conversion + " cannot print " + value->type.to_string());
    }
    const bool is_plain_array = value->type.is_array() && !value->type.is_ring && base_of(value) != nullptr;
    if (!is_plain_array && value->kind != Kind::address) return value;
    const Tree pointer = is_plain_array ? address_of(value) : value;
    return make({Kind::cast, value->place, {pointer}, {conversion == 's' ? "const char*" : "const void*"}});
  }
  require_scalar(value, std::string("the value for %") + conversion);
  const Number* number = value->type.number();
  const bool is_promoted = (type == "double" && value->type.is_real()) ||
                           (type == "int" && number != nullptr && number->bytes < 4);
  if (is_promoted || value->type.element == type) return value;
  return make({Kind::cast, value->place, {value}, {type}});
}

}  // namespace

std::optional<std::size_t> format_position(const std::string& function) {
  if (function == "printf") return 0;
  if (function == "fprintf" || function == "sprintf") return 1;
  if (function == "snprintf") return 2;
  return std::nullopt;
}

void fit_to_format(Trees& arguments, std::size_t position) {
  if (position >= arguments.size() || arguments[position]->kind != Kind::string) return;
  const Tree format = arguments[position];
  const std::string_view text = format->text;
  std::size_t used = position + 1;
  const auto take = [&](const std::string& type, char conversion) {
    if (used == arguments.size())
      throw InputError(format->place, "the format needs more values than are given");
    arguments[used] = formatted_argument(arguments[used], type, conversion);
    ++used;
  };
  for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
    const std::size_t length = text.find_first_not_of("-+ #0123456789.*", at + 1);
    const std::size_t end = text.find_first_not_of("hlLzj", length);
    if (end == std::string_view::npos ||
        std::string_view("%diouxXcfFeEgGaAsp").find(text[end]) == std::string_view::npos) {
      throw InputError(format->place, "the format has an unknown conversion", "write %% for a percent sign");
    }
    for (; at < end; ++at) {
      if (text[at] == '*') take("int", 'd');
    }
    if (text[end] != '%') take(format_type(text.substr(length, end - length), text[end]), text[end]);
  }
  if (used < arguments.size())
    throw InputError(arguments[used]->place, "the format has no conversion for this value");
}

}  // namespace hoist::mote::detail
