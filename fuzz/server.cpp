// The language server outlives any text and any message, and never answers with an internal error.
// The input is a pack that is open in the editor, a backquote, and more bytes from the client.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include <nlohmann/json.hpp>

#include <hoist/server/serve.hpp>
#include <hoist/support/files.hpp>

namespace {

using nlohmann::json;

std::string framed(const std::string& body) {
  return "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

std::string message(const json& id, const std::string& method, const json& params) {
  const json whole = {{"id", id}, {"method", method}, {"params", params}};
  return framed(whole.dump(-1, ' ', false, json::error_handler_t::replace));
}

/// Asks for every feature, at places that are spread over the text.
std::string questions(const std::string& text, const json& document) {
  std::string all;
  for (std::size_t offset = text.size() % 7; offset <= text.size(); offset += text.size() / 3 + 1) {
    const std::string before = text.substr(0, offset);
    const json position = {{"line", std::ranges::count(before, '\n')},
                           {"character", offset - (before.rfind('\n') + 1)}};
    const json params = {{"textDocument", document},
                         {"position", position},
                         {"newName", "renamed"},
                         {"context", {{"includeDeclaration", true}}}};
    for (const std::string feature : {"definition", "references", "rename", "hover", "completion"})
      all += message(1, "textDocument/" + feature, params);
  }
  for (const std::string feature : {"documentSymbol", "codeLens"})
    all += message(1, "textDocument/" + feature, {{"textDocument", document}});
  return all;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const hoist::support::TemporaryDirectory folder;
  const std::string input(data, data + size);
  const std::string text = input.substr(0, input.rfind('`'));
  const std::string more = input.substr(std::min(text.size() + 1, input.size()));
  // Either could name any file on the machine.
  if (text.find("import") != std::string::npos || more.find("file") != std::string::npos) return 0;

  const json document = {{"uri", "file://" + folder.file("open.hoist")}, {"text", text}};
  std::istringstream in(message(0, "initialize", json::object()) +
                        message(nullptr, "textDocument/didOpen", {{"textDocument", document}}) +
                        questions(text, {{"uri", document["uri"]}}) + (size % 2 == 0 ? framed(more) : more));
  std::ostringstream out;
  static_cast<void>(hoist::server::serve(in, out, hoist::pack::Registry()));
  if (out.str().find(R"("code":-32603)") != std::string::npos) std::abort();
  return 0;
}
