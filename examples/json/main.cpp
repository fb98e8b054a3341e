// Rewrites nlohmann::json documents: resolves a JSON Schema's references, and tidies it.

#include <iostream>
#include <iterator>
#include <memory>
#include <optional>
#include <string>

#include <hoist/core.hpp>
#include <hoist/trace/recorder.hpp>
#include <nlohmann/json.hpp>

using nlohmann::json;

/// A `json` owns its contents by value, so the handle points into a document and keeps all of it alive.
using Json = std::shared_ptr<const json>;

Json own(json value) { return std::make_shared<json>(std::move(value)); }
Json part_of(const Json& document, const json& part) { return {document, &part}; }

template <>
struct hoist::Traversal<Json> {
  static std::size_t arity(const Json& value) { return value->is_structured() ? value->size() : 0; }
  static Json child(const Json& value, std::size_t i) {
    return part_of(
        value, value->is_array() ? (*value)[i] : *std::next(value->begin(), static_cast<std::ptrdiff_t>(i)));
  }
  static Json rebuild(const Json& value, std::span<Json> children) {
    json copy(value->type());
    auto member = value->begin();
    for (const Json& child : children) {
      if (value->is_object()) {
        copy[member++.key()] = *child;
      } else {
        copy.push_back(*child);
      }
    }
    return own(std::move(copy));
  }
  static const void* identity(const Json& value) { return value.get(); }
  static bool equal(const Json& a, const Json& b) { return *a == *b; }
  static std::string print(const Json& value) { return value->dump(); }
};

/// `{"$ref": "#/a/b"}` becomes what it points to in the document that the run started from.
hoist::RewriteResult<Json> resolve(const Json& value, hoist::Context& context) {
  if (!value->contains("$ref") || value->size() != 1 || !value->front().is_string()) return std::nullopt;
  const auto& reference = value->front().get_ref<const std::string&>();
  const Json& document = context.state<const Json>();
  if (reference.starts_with("#/")) {
    const json::json_pointer target(reference.substr(1));
    if (document->contains(target)) return part_of(document, document->at(target));
  }
  return hoist::because([value] { return value->front().dump() + " points to nothing"; });
}

std::optional<Json> only_choice(const Json& value) {
  const bool is_list = value->size() == 1 && (value->contains("allOf") || value->contains("anyOf"));
  if (!is_list || !value->front().is_array() || value->front().size() != 1) return std::nullopt;
  return part_of(value, value->front().front());
}

auto drop(const std::string& key) {
  return hoist::rule<Json>("drop(" + key + ")", [key](const Json& value) -> std::optional<Json> {
    if (!value->contains(key)) return std::nullopt;
    json copy = *value;
    copy.erase(key);
    return own(std::move(copy));
  });
}

int main(int argc, char** argv) {
  const auto follow = hoist::rule<Json>("resolve", resolve);
  const auto tidy = hoist::rule<Json>("onlyChoice", only_choice) | drop("$comment");
  const hoist::Strategy<Json> flatten = hoist::try_(drop("$defs")) >> hoist::innermost(follow | tidy);

  const Json schema = own(json::parse(R"({
    "$defs": {"name": {"type": "string", "$comment": "any script"},
              "names": {"type": "array", "items": {"$ref": "#/$defs/name"}}},
    "properties": {"first": {"allOf": [{"$ref": "#/$defs/name"}]}, "others": {"$ref": "#/$defs/names"}}})"));
  const auto flat =
      hoist::trace::record(argc > 1 ? argv[1] : "json.jsonl", flatten, schema, {.state = {schema}});
  std::cout << (*flat)->dump(2) << '\n';
  const json expected = json::parse(R"({"properties": {"first": {"type": "string"},
                                        "others": {"type": "array", "items": {"type": "string"}}}})");

  // A schema that contains itself has no flat form, and a broken reference says why it stays.
  const Json endless = own(json::parse(R"({"items": {"$ref": "#/items"}})"));
  const auto cycle = hoist::run(flatten, endless, {.state = {endless}});
  const Json broken = own(json::parse(R"({"items": {"$ref": "#/missing"}})"));
  const auto failure = hoist::run(hoist::topdown(follow), broken, {.state = {broken}});
  std::cout << cycle.failure().message() << '\n' << failure.failure().message() << '\n';

  const bool right = **flat == expected && cycle.stop().reason == hoist::StopReason::cycle &&
                     failure.failure().reason() == R"("#/missing" points to nothing)";
  return right ? 0 : 1;
}
