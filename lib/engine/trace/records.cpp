#include "records.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "json.hpp"
#include "lines.hpp"
#include "text.hpp"

namespace hoist::trace::detail {
namespace {

using Json = nlohmann::json;

class RecordReader {
 public:
  RecordReader(std::istream& stream, const std::string& name, RecordSink& sink)
      : name_(name), lines_(stream, name), sink_(sink) {}

  RunSummary read() {
    if (!lines_.next(line_)) refuse(name_, 1, "not a hoist trace: the file is empty");
    bool first = true;
    do {
      if (summary_.ending.outcome != RunOutcome::incomplete) reject("text after the end record");
      const Json record = Json::parse(line_, nullptr, false);
      if (!record.is_object()) return give_up(first);
      if (first) {
        read_header(record);
      } else {
        read_event(record);
      }
      first = false;
    } while (lines_.next(line_));
    if (summary_.ending.outcome == RunOutcome::incomplete) warn(lines_.number(), "it has no end record");
    return std::move(summary_);
  }

 private:
  [[noreturn]] void reject(const std::string& message) const { refuse(name_, lines_.number(), message); }

  void warn(std::uint64_t line, const std::string& reason) {
    summary_.warning = name_ + ':' + std::to_string(line) + ": the trace is incomplete: " + reason;
  }

  /// Only the last line may be broken, and a first line only if it begins as a header does.
  RunSummary give_up(bool first) {
    static constexpr std::string_view opening = R"({"format":"hoist-trace","version":)";
    const std::uint64_t broken = lines_.number();
    if (first && !line_.starts_with(opening) && !opening.starts_with(line_)) reject(not_a_trace);
    if (lines_.next(line_)) refuse(name_, broken, "this line is not a JSON object");
    warn(broken, "its last line is torn, and was dropped");
    return std::move(summary_);
  }

  const Json& member(const Json& object, const char* key) const {
    const auto found = object.find(key);
    if (found == object.end()) reject(std::string("the record lacks \"") + key + '"');
    return *found;
  }

  std::uint64_t as_number(const Json& value, const char* key, std::uint64_t end) const {
    if (!value.is_number_unsigned()) reject(std::string("\"") + key + "\" must be a whole number, 0 or more");
    const auto number = value.get<std::uint64_t>();
    if (number >= end) reject(std::string("\"") + key + "\" is out of range: " + std::to_string(number));
    return number;
  }

  std::uint32_t as_index(const Json& value, const char* key, std::uint64_t end = UINT32_MAX) const {
    return static_cast<std::uint32_t>(as_number(value, key, std::min<std::uint64_t>(end, UINT32_MAX)));
  }

  const std::string& as_string(const Json& value, const char* key) const {
    if (!value.is_string()) reject(std::string("\"") + key + "\" must be a string");
    return value.get_ref<const std::string&>();
  }

  std::uint32_t index(const Json& object, const char* key, std::uint64_t end = UINT32_MAX) const {
    return as_index(member(object, key), key, end);
  }

  // The members that these read may be left out.

  std::uint64_t number(const Json& object, const char* key, std::uint64_t end = max_size + 1) const {
    const auto found = object.find(key);
    return found == object.end() ? 0 : as_number(*found, key, end);
  }

  std::string text(const Json& object, const char* key) const {
    const auto found = object.find(key);
    return found == object.end() ? std::string() : as_string(*found, key);
  }

  const Json::array_t& list(const Json& object, const char* key) const {
    static const Json::array_t none;
    const auto found = object.find(key);
    if (found == object.end()) return none;
    if (!found->is_array()) reject(std::string("\"") + key + "\" must be a list");
    return found->get_ref<const Json::array_t&>();
  }

  std::vector<std::string> strings(const Json& object, const char* key) const {
    std::vector<std::string> result;
    for (const Json& item : list(object, key)) result.push_back(as_string(item, key));
    return result;
  }

  std::vector<std::uint32_t> indices(const Json& object, const char* key) const {
    std::vector<std::uint32_t> result;
    for (const Json& item : list(object, key)) result.push_back(as_index(item, key));
    return result;
  }

  std::map<std::string, std::uint64_t> counts(const Json& object, const char* key) const {
    std::map<std::string, std::uint64_t> result;
    const auto found = object.find(key);
    if (found == object.end()) return result;
    if (!found->is_object()) reject(std::string("\"") + key + "\" must be an object");
    for (const auto& [name, count] : found->get_ref<const Json::object_t&>()) {
      result[name] = as_number(count, key, max_size + 1);
    }
    return result;
  }

  void read_header(const Json& record) {
    const auto format = record.find("format");
    if (format == record.end() || *format != "hoist-trace") reject(not_a_trace);
    const std::uint32_t version = index(record, "version");
    if (version == 0 || version > format_version) {
      reject("the trace is of format version " + std::to_string(version) +
             ", but this hoist reads up to version " + std::to_string(format_version));
    }
    Header& header = summary_.header;
    header.strategy = text(record, "strategy");
    header.input = text(record, "input");
    header.codec = text(record, "codec");
    for (const Json& pack : list(record, "packs")) {
      header.packs.push_back({as_string(member(pack, "name"), "name")});
      if (pack.contains("text")) header.packs.back().text = text(pack, "text");
      header.packs.back().in_scope = !pack.contains("in_scope") || pack["in_scope"] == true;
    }
    header.timed = record.contains("timed") && record["timed"] == true;
    header.has_calls = version >= 2;
    for (const Json& function : list(record, "functions")) {
      header.functions.push_back({as_string(member(function, "name"), "name"), index(function, "min_arity"),
                                  index(function, "max_arity")});
    }
  }

  void read_event(const Json& record) {
    const std::string& event = as_string(member(record, "event"), "event");
    if (event == "nodes") return read_nodes(record);
    if (event == "start") {
      if (std::exchange(started_, true)) reject("a second start record");
      return sink_.start(index(record, "program", nodes_), number(record, "size"));
    }
    if (!started_) reject("expected a nodes or a start record, not \"" + event.substr(0, 40) + '"');
    for (const EventKind kind : {EventKind::step, EventKind::reuse, EventKind::edit, EventKind::nested}) {
      if (event == to_string(kind)) return read_change(record, kind);
    }
    if (event == "undo") return read_undo(record);
    if (event == "call" && summary_.header.has_calls) return read_call(record);
    if (event == "return" && summary_.header.has_calls) return read_return(record);
    if (event == "end") return read_end(record);
    reject("unknown event \"" + event.substr(0, 40) + '"');
  }

  [[nodiscard]] Form read_form(const Json& object) const {
    Form form{.label = as_string(member(object, "label"), "label"),
              .data = text(object, "data"),
              .text = strings(object, "text"),
              .operands = indices(object, "operands")};
    if (object.contains("precedence")) form.precedence = index(object, "precedence");
    if (object.contains("variable")) form.variable = index(object, "variable");
    if (object.contains("binder")) {
      const Json& binder = object["binder"];
      form.binder = {text(binder, "lead"), as_string(member(binder, "name"), "name"),
                     index(binder, "from_child")};
    }
    return form;
  }

  void read_nodes(const Json& record) {
    if (index(record, "first") != nodes_) reject("node " + std::to_string(nodes_) + " should come next");
    for (const Json& form : list(record, "forms")) {
      sink_.form(read_form(form));
      ++forms_;
    }
    std::vector<std::uint32_t> children;
    for (const Json& node : list(record, "nodes")) {
      if (!node.is_array() || node.empty()) reject("a node must be a list of its form and its children");
      children.clear();
      for (std::size_t at = 1; at < node.size(); ++at)
        children.push_back(as_index(node[at], "child", nodes_));
      sink_.node(as_index(node[0], "form", forms_), children);
      ++nodes_;
    }
  }

  void read_change(const Json& record, EventKind kind) {
    const bool has_rule = kind == EventKind::step || kind == EventKind::nested;
    const ChangeRecord change{
        .kind = kind,
        .rule = has_rule ? std::string_view(as_string(member(record, "rule"), "rule")) : "",
        .up = static_cast<std::uint32_t>(number(record, "up", depth_ + 1)),
        .down = indices(record, "down"),
        .leave = static_cast<std::uint32_t>(number(record, "leave", strategies_ + 1)),
        .enter = strings(record, "enter"),
        .before = index(record, "before", nodes_),
        .after = index(record, "after", nodes_),
        .fresh_names = number(record, "fresh"),
        .size = number(record, "size"),
        .nanoseconds = number(record, "ns"),
        .line = lines_.number()};
    depth_ = depth_ - change.up + change.down.size();
    strategies_ = strategies_ - change.leave + change.enter.size();
    if (kind != EventKind::nested) ++kept_;
    sink_.change(change);
  }

  void read_undo(const Json& record) {
    const UndoRecord undo{.count = as_number(member(record, "count"), "count", kept_ + 1),
                          .rules = counts(record, "rules"),
                          .reuses = number(record, "reuses"),
                          .edits = number(record, "edits"),
                          .size = number(record, "size"),
                          .line = lines_.number()};
    kept_ -= undo.count;
    sink_.undo(undo);
  }

  [[nodiscard]] std::optional<std::uint32_t> optional_node(const Json& record, const char* key) const {
    return record.contains(key) ? std::optional(index(record, key, nodes_)) : std::nullopt;
  }

  /// The enumerator, up to `last`, that a member names.
  template <class Enum>
  Enum named(const Json& record, const char* key, Enum last) const {
    const std::string& name = as_string(member(record, key), key);
    for (int value = 0; value <= static_cast<int>(last); ++value) {
      if (name == to_string(static_cast<Enum>(value))) return static_cast<Enum>(value);
    }
    reject(std::string("unknown ") + key + " \"" + name.substr(0, 40) + '"');
  }

  void read_call(const Json& record) {
    const CallKind kind = named(record, "kind", CallKind::host);
    if (open_calls_ == 0 && kind != CallKind::rule) reject("a call that no rule has made");
    sink_.begin_call({.kind = kind,
                      .name = as_string(member(record, "name"), "name"),
                      .input = optional_node(record, "input"),
                      .scope = optional_node(record, "scope"),
                      .depth = open_calls_++,
                      .line = lines_.number()});
  }

  void read_return(const Json& record) {
    if (open_calls_ == 0) reject("a return without a call");
    --open_calls_;
    sink_.end_call({.outcome = named(record, "outcome", RunOutcome::stopped),
                    .result = optional_node(record, "result"),
                    .reason = text(record, "reason")});
  }

  [[nodiscard]] SaturationGrowth read_saturation(const Json& object) const {
    SaturationGrowth saturation{number(object, "number"), as_string(member(object, "ending"), "ending"),
                                number(object, "enodes"), number(object, "eclasses")};
    for (const Json& entry : list(object, "growth")) {
      IterationGrowth iteration{number(entry, "enodes"), number(entry, "eclasses")};
      const Json& rules = member(entry, "rules");
      if (!rules.is_object()) reject("\"rules\" must be an object");
      for (const auto& [name, growth] : rules.get_ref<const Json::object_t&>())
        iteration.rules[name] = {number(growth, "applications"), number(growth, "nodes")};
      saturation.iterations.push_back(std::move(iteration));
    }
    return saturation;
  }

  void read_end(const Json& record) {
    Ending& ending = summary_.ending;
    ending.outcome = named(record, "outcome", RunOutcome::abandoned);
    ending.message = text(record, "message");
    ending.tried = counts(record, "tried");
    ending.called = counts(record, "called");
    ending.failed = counts(record, "failed");
    for (const Json& object : list(record, "saturations"))
      ending.saturations.push_back(read_saturation(object));
    if (ending.outcome == RunOutcome::success) sink_.result(index(record, "result", nodes_));
  }

  static constexpr const char* not_a_trace =
      R"(not a hoist trace: it should begin with {"format":"hoist-trace")";

  const std::string& name_;
  Lines lines_;
  RecordSink& sink_;
  std::string line_;
  RunSummary summary_;
  bool started_ = false;
  std::uint64_t forms_ = 0;
  std::uint64_t nodes_ = 0;
  std::uint64_t depth_ = 0;
  std::uint64_t strategies_ = 0;
  std::uint64_t kept_ = 0;
  std::uint32_t open_calls_ = 0;
};

}  // namespace

RunSummary read_records(std::istream& stream, const std::string& name, RecordSink& sink) {
  return RecordReader(stream, name, sink).read();
}

std::string json_string(std::string_view text) {
  if (needs_no_escapes(text)) return '"' + std::string(text) + '"';
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace hoist::trace::detail
