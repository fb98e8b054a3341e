// What no well-behaved client sends. tools/editors/vscode/test/ drives the server with a real one.
#include "hoist/server/serve.hpp"

#include <doctest/doctest.h>

#include <random>
#include <sstream>
#include <string>

#include "harness/harness.hpp"

namespace {

using hoist::test::contains;

std::string framed(const std::string& body) {
  return "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

std::string request(int id, const std::string& method, const std::string& params = "{}") {
  return framed(R"({"jsonrpc":"2.0","id":)" + std::to_string(id) + R"(,"method":")" + method +
                R"(","params":)" + params + '}');
}

std::string opening(const std::string& uri, const std::string& escaped_text) {
  return framed(R"({"method":"textDocument/didOpen","params":{"textDocument":{"uri":")" + uri +
                R"(","text":")" + escaped_text + "\"}}}");
}

/// What the server says to these messages. It must still answer after them.
std::string replies_to(const std::string& messages) {
  std::istringstream in(request(1, "initialize") + messages + request(99, "shutdown") +
                        framed(R"({"method":"exit"})"));
  std::ostringstream out;
  CHECK(hoist::server::serve(in, out, {}));
  CHECK(contains(out.str(), R"({"id":99,"jsonrpc":"2.0","result":null})"));
  return out.str();
}

TEST_CASE("a malformed message is refused, and the next one is read") {
  for (const std::string& broken :
       {framed("{"), framed(""), framed("\"\xff\""), framed(std::string(100'000, '[')),
        std::string("Content-Length: x\r\n\r\n{}"),
        std::string("Content-Length: 99999999999999999999\r\n\r\n"),
        std::string("Content-Length: 2\r\n\r\n{\"id\":1}")})
    CHECK(contains(replies_to(broken), "-32700"));
  CHECK(contains(replies_to(framed("[1]")), "-32600"));
  CHECK(contains(replies_to(framed(R"({"id":2,"method":3})")), "-32600"));
  CHECK(contains(replies_to(request(2, "no/such")), "-32601"));
  CHECK(contains(replies_to(request(2, "textDocument/hover", "[]")), "-32602"));
  CHECK(
      contains(replies_to(framed(R"({"method":"textDocument/didChange","params":7})")), "window/logMessage"));
  CHECK_FALSE(contains(replies_to("stray text\r\n\r\n" + framed(R"({"id":5,"result":null})")), "\"error\""));
}

TEST_CASE("a stream that ends without a shutdown ends the server") {
  std::istringstream in(request(1, "textDocument/hover") + "Content-Length: 50\r\n\r\n{");
  std::ostringstream out;
  CHECK_FALSE(hoist::server::serve(in, out, {}));
  CHECK(contains(out.str(), "-32002"));
}

TEST_CASE("any text gets findings, and every request on it an answer") {
  const std::string pack =
      R"(import nothing\noperator add: comm\nfunction half(?n:int) = $(?n / 2) where ?n > 0\n)"
      R"(rule r(k): f{a: ?s}(?x @ g(k), ?xs...) => $(half(?x)) where ?y = s(?x), !(a = ?y)\n)"
      R"(strategy s = topdown(r(1)) ; @f(id, s) <+ p.rules\nanalysis low(?c) = ?c\nclaim low(?t): low(?t) <= ?t\n)"
      R"(meaning m(?x) = half(?x)\nsample ?x: 0..9\ntest s: f(1) => 2\ntest $(half(2)) fails\n)";
  const hoist::test::TemporaryDirectory folder;
  const std::string uri = "file://" + folder.file("p.hoist");
  std::mt19937 random(7);
  for (int round = 0; round < 120; ++round) {
    std::string text = pack.substr(round % 2 == 0 ? 0 : pack.find("operator"));
    const std::size_t cut = random() % text.size();
    text.erase(cut, random() % 25);
    // An escape may have lost its letter.
    for (std::size_t at = 0; (at = text.find('\\', at)) != std::string::npos; at += 2) {
      if (text[at + 1] != 'n') text.insert(at + 1, "n");
    }
    if (round == 0) text += R"(\u0000)";
    CAPTURE(text);
    std::string messages = opening(uri, text);
    for (const char* method :
         {"hover", "definition", "references", "completion", "rename", "documentSymbol", "codeLens"}) {
      const std::string line = std::to_string(random() % 12);
      messages += request(2, std::string("textDocument/") + method,
                          R"({"newName":"z","textDocument":{"uri":")" + uri + R"("},"position":{"line":)" +
                              line + R"(,"character":)" + std::to_string(random() % 50) + "}}");
    }
    const std::string replies = replies_to(messages);
    CHECK(contains(replies, "publishDiagnostics"));
    CHECK_FALSE(contains(replies, "-3260"));
  }
}

}  // namespace
