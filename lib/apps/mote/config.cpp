#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "application.hpp"
#include "hoist/support/nearest_name.hpp"

namespace hoist::mote::detail {
namespace {

/// The JSON parser keeps no places, so this finds the first use of a string.
Place place_of_string(const support::SourcePtr& source, const std::string& text) {
  const std::size_t offset = source->text.find('"' + text + '"');
  return offset == std::string::npos ? Place{source} : Place{source, offset, text.size() + 2};
}

bool is_header_name(const std::string& name) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 ||
           std::string_view("_-+./ ").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  return !name.empty() && std::ranges::all_of(name, is_plain) && name.find("//") == std::string::npos;
}

void add_headers(const support::SourcePtr& source, const nlohmann::json& object,
                 std::vector<std::string>& headers) {
  const std::vector<std::string> keys = {"stdincludes", "pathincludes", "includes"};
  for (const auto& item : object.items()) {
    if (std::ranges::find(keys, item.key()) != keys.end()) continue;
    if (const std::string fix = support::did_you_mean(item.key(), keys); !fix.empty()) {
      throw InputError(place_of_string(source, item.key()), "unknown setting " + in_quotes(item.key()), fix);
    }
  }
  for (const std::string& key : keys) {
    const auto list = object.find(key);
    if (list == object.end()) continue;
    if (!list->is_array() ||
        !std::all_of(list->begin(), list->end(), [](const auto& item) { return item.is_string(); })) {
      throw InputError(place_of_string(source, key), in_quotes(key) + " must be a list of strings");
    }
    for (const nlohmann::json& item : *list) {
      const auto& name = item.get_ref<const std::string&>();
      if (!is_header_name(name)) {
        throw InputError(place_of_string(source, name), "this is not the name of a header",
                         "write it plainly, as in \"drivers/adc.h\"");
      }
      headers.push_back(key == "stdincludes" ? "<" + name + ">" : '"' + name + '"');
    }
  }
}

}  // namespace

std::vector<std::string> read_config(const support::SourcePtr& source) {
  nlohmann::json config;
  try {
    config = nlohmann::json::parse(source->text, nullptr, true, true);
  } catch (const nlohmann::json::parse_error& error) {
    throw InputError({source, std::min(std::max<std::size_t>(error.byte, 1) - 1, source->text.size())},
                     "this is not valid JSON");
  } catch (const nlohmann::json::exception&) {
    throw InputError({source}, "this JSON holds a number that is too large");
  }
  if (!config.is_object()) throw InputError({source}, "config.json must hold an object");
  std::vector<std::string> headers;
  add_headers(source, config, headers);
  if (const auto codegen = config.find("codegen"); codegen != config.end()) {
    if (!codegen->is_object())
      throw InputError(place_of_string(source, "codegen"), "'codegen' must be an object");
    add_headers(source, *codegen, headers);
  }
  return headers;
}

}  // namespace hoist::mote::detail
