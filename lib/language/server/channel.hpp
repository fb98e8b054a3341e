#pragma once

#include <iosfwd>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>

namespace hoist::server {

using Json = nlohmann::json;

/// Why a request gets no result.
struct Refusal : std::runtime_error {
  /// JSON-RPC's numbers, and those that the protocol adds.
  enum Code : int {
    parse_error = -32700,
    invalid_request = -32600,
    unknown_method = -32601,
    invalid_params = -32602,
    internal_error = -32603,
    not_initialised = -32002,
    failed = -32803
  };

  Refusal(Code why, const std::string& message) : std::runtime_error(message), code(why) {}
  Code code;
};

/// JSON-RPC messages, each after a header that gives its length.
class Channel {
 public:
  Channel(std::istream& in, std::ostream& out) : in_(in), out_(out) {}

  /// Nothing at the end of the stream. Throws `Refusal` for what is no JSON, and can be called again.
  std::optional<Json> receive();
  /// Whether the client has sent more already.
  [[nodiscard]] bool has_more() const;

  void notify(const char* method, Json params);
  void answer(const Json& id, Json result);
  void refuse(const Json& id, const Refusal& refusal);

 private:
  std::optional<std::size_t> read_header();
  void send(Json message);

  std::istream& in_;
  std::ostream& out_;
};

}  // namespace hoist::server
