#include "channel.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <istream>
#include <ostream>
#include <utility>

namespace hoist::server {

/// Skips all up to a `Content-Length`, even in the middle of a line, so that it finds the message that
/// follows a broken one.
std::optional<std::size_t> Channel::read_header() {
  static constexpr std::string_view field = "content-length:";
  static constexpr std::size_t longest_message = std::size_t{1} << 28;
  std::optional<std::string> length;
  for (std::string line; std::getline(in_, line);) {
    std::erase_if(line, [](unsigned char byte) { return std::isspace(byte) != 0; });
    std::ranges::transform(line, line.begin(),
                           [](unsigned char byte) { return static_cast<char>(std::tolower(byte)); });
    if (const std::size_t found = line.rfind(field); found != std::string::npos)
      length = line.substr(found + field.size());
    if (!line.empty() || !length) continue;
    std::size_t bytes = 0;
    const char* end = length->data() + length->size();
    const auto [stop, error] = std::from_chars(length->data(), end, bytes);
    if (error != std::errc() || stop != end || bytes > longest_message)
      throw Refusal(Refusal::parse_error, "Content-Length must be a number of bytes, up to 256 MiB");
    return bytes;
  }
  return std::nullopt;
}

std::optional<Json> Channel::receive() {
  static constexpr int deepest_nesting = 200;
  const std::optional<std::size_t> bytes = read_header();
  if (!bytes) return std::nullopt;
  std::string text(*bytes, ' ');
  if (!in_.read(text.data(), static_cast<std::streamsize>(*bytes))) return std::nullopt;
  // Copying a value recurses.
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest_nesting) throw Refusal(Refusal::parse_error, "the message is nested too deeply");
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::exception& error) {
    throw Refusal(Refusal::parse_error, error.what());
  }
}

bool Channel::has_more() const { return in_.rdbuf()->in_avail() > 0; }

void Channel::send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string text = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  out_ << "Content-Length: " << text.size() << "\r\n\r\n" << text << std::flush;
}

void Channel::notify(const char* method, Json params) {
  send({{"method", method}, {"params", std::move(params)}});
}

void Channel::answer(const Json& id, Json result) { send({{"id", id}, {"result", std::move(result)}}); }

void Channel::refuse(const Json& id, const Refusal& refusal) {
  send({{"id", id}, {"error", {{"code", static_cast<int>(refusal.code)}, {"message", refusal.what()}}}});
}

}  // namespace hoist::server
