#include "hoist/server/serve.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "features.hpp"

namespace hoist::server {
namespace {

class Session {
 public:
  Session(std::istream& in, std::ostream& out, const pack::Registry& registry)
      : channel_(in, out), project_(registry) {}

  bool run() {
    while (state_ != State::ended) {
      // Of edits that come in a burst, only the last is checked.
      if (!channel_.has_more()) publish();
      try {
        const std::optional<Json> message = channel_.receive();
        if (!message) break;
        take(*message);
      } catch (const Refusal& refusal) {
        channel_.refuse(nullptr, refusal);
      }
    }
    publish();
    return was_shut_down_;
  }

 private:
  enum class State : std::uint8_t { waiting, running, ended };
  enum MessageType : std::uint8_t { error = 1, info = 3 };

  void take(const Json& message) {
    if (!message.is_object()) throw Refusal(Refusal::invalid_request, "a message must be an object");
    const Json id = message.value("id", Json());
    if (!message.contains("method") && (message.contains("result") || message.contains("error"))) return;
    if (!message.value("method", Json()).is_string())
      return channel_.refuse(id, {Refusal::invalid_request, "the message has no method"});
    const auto& method = message["method"].get_ref<const std::string&>();
    static const Json none = Json::object();
    const Json& params =
        message.contains("params") && !message["params"].is_null() ? message["params"] : none;
    if (method != "textDocument/didChange") publish();

    const std::optional<Refusal> refusal =
        attempt([&] { id.is_null() ? heed(method, params) : channel_.answer(id, answer(method, params)); });
    if (refusal && !id.is_null()) channel_.refuse(id, *refusal);
    if (refusal && id.is_null()) tell("window/logMessage", error, method + ": " + refusal->what());
    if (method == "textDocument/didOpen") publish();
  }

  template <class Action>
  static std::optional<Refusal> attempt(const Action& action) try {
    action();
    return std::nullopt;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const Json::exception& wrong) {
    return Refusal(Refusal::invalid_params, wrong.what());
  } catch (const support::InputError& wrong) {
    return Refusal(Refusal::failed, wrong.what());
  } catch (const std::exception& wrong) {
    return Refusal(Refusal::internal_error, wrong.what());
  }

  void tell(const char* method, MessageType type, const std::string& text) {
    channel_.notify(method, {{"type", static_cast<int>(type)}, {"message", text}});
  }

  Json answer(const std::string& method, const Json& params) {
    static const std::map<std::string_view, Json (*)(Project&, const Json&)> features = {
        {"textDocument/definition", definition},           {"textDocument/references", references},
        {"textDocument/prepareRename", prepare_rename},    {"textDocument/rename", rename},
        {"textDocument/documentSymbol", document_symbols}, {"textDocument/hover", hover},
        {"textDocument/completion", completion},           {"textDocument/codeLens", code_lenses}};
    if (was_shut_down_) throw Refusal(Refusal::invalid_request, "the server has been shut down");
    if (method == "initialize") return initialise(params);
    if (state_ == State::waiting)
      throw Refusal(Refusal::not_initialised, "the first request must be initialize");
    if (const auto feature = features.find(method); feature != features.end())
      return feature->second(project_, params);
    if (method == "workspace/executeCommand") return execute(params);
    if (method != "shutdown") throw Refusal(Refusal::unknown_method, "unknown method '" + method + "'");
    was_shut_down_ = true;
    return {};
  }

  Json initialise(const Json& params) {
    if (state_ != State::waiting)
      throw Refusal(Refusal::invalid_request, "the server is initialised already");
    for (const Json& folder : params.value("workspaceFolders", Json()))
      project_.add_folder(path_of_uri(folder.at("uri").get<std::string>()));
    if (const Json root = params.value("rootUri", Json()); root.is_string())
      project_.add_folder(path_of_uri(root.get<std::string>()));
    state_ = State::running;
    constexpr int incremental = 2;
    const Json capabilities = {
        {"textDocumentSync", {{"openClose", true}, {"change", incremental}, {"save", true}}},
        {"definitionProvider", true},
        {"referencesProvider", true},
        {"renameProvider", {{"prepareProvider", true}}},
        {"documentSymbolProvider", true},
        {"hoverProvider", true},
        {"completionProvider", {{"triggerCharacters", Json::array({".", "?"})}}},
        {"codeLensProvider", Json::object()},
        {"executeCommandProvider", {{"commands", Json::array({run_test_command})}}}};
    return {{"capabilities", capabilities}, {"serverInfo", {{"name", "hoist"}}}};
  }

  Json execute(const Json& params) {
    if (params.at("command") != run_test_command) throw Refusal(Refusal::invalid_params, "unknown command");
    Json outcome = run_test(project_, params.at("arguments"));
    tell("window/showMessage", outcome["passed"] == true ? info : error,
         outcome["message"].get<std::string>());
    return outcome;
  }

  void heed(const std::string& method, const Json& params) {
    if (method == "exit") state_ = State::ended;
    if (state_ != State::running || was_shut_down_) return;
    if (method == "textDocument/didOpen") {
      set_text(params,
               with_plain_line_ends(params.at("textDocument").at("text").get_ref<const std::string&>()));
    } else if (method == "textDocument/didChange") {
      change(params);
    } else if (method == "textDocument/didClose") {
      project_.close(document_path(params));
      channel_.notify("textDocument/publishDiagnostics",
                      {{"uri", params["textDocument"]["uri"]}, {"diagnostics", Json::array()}});
      mark_importers();
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      project_.forget();
      mark_importers();
    }
  }

  void change(const Json& params) {
    if (!project_.open().contains(document_path(params)))
      throw Refusal(Refusal::invalid_params, "the document is not open");
    std::string text = project_.text(document_path(params));
    for (const Json& edit : params.at("contentChanges")) {
      const std::string added = with_plain_line_ends(edit.at("text").get_ref<const std::string&>());
      if (edit.value("range", Json()).is_null()) {
        text = added;
        continue;
      }
      const LineTable lines(text);
      const std::size_t start = lines.offset_of(edit["range"].at("start"));
      text.replace(start, std::max(start, lines.offset_of(edit["range"].at("end"))) - start, added);
    }
    set_text(params, std::move(text));
  }

  void set_text(const Json& params, std::string text) {
    const Json& document = params.at("textDocument");
    project_.set_text(document_path(params),
                      {document.at("uri").get<std::string>(), document.value("version", Json())},
                      std::move(text));
    edited_.insert(document_path(params));
    mark_importers();
  }

  void mark_importers() {
    for (const auto& [path, document] : project_.open()) {
      if (project_.text(path).find("import") != std::string::npos) importers_.insert(path);
    }
  }

  /// The packs that were edited come first.
  void publish() {
    for (const std::string& path : edited_) {
      importers_.erase(path);
      publish(path);
    }
    for (const std::string& path : importers_) publish(path);
    edited_.clear();
    importers_.clear();
    project_.free_forgotten();
  }

  void publish(const std::string& path) {
    const auto document = project_.open().find(path);
    if (document == project_.open().end()) return;
    Json params = {{"uri", document->second.uri}};
    if (document->second.version.is_number_integer()) params["version"] = document->second.version;
    const std::optional<Refusal> refusal =
        attempt([&] { params["diagnostics"] = diagnostics(project_, path); });
    if (refusal) return tell("window/logMessage", error, path + ": " + refusal->what());
    channel_.notify("textDocument/publishDiagnostics", std::move(params));
  }

  Channel channel_;
  Project project_;
  State state_ = State::waiting;
  bool was_shut_down_ = false;
  /// The open packs whose findings are out of date.
  std::set<std::string> edited_;
  std::set<std::string> importers_;
};

}  // namespace

bool serve(std::istream& in, std::ostream& out, const pack::Registry& registry) {
  return Session(in, out, registry).run();
}

}  // namespace hoist::server
