// Writes the viewer's page. tools/viewer/src/model.js describes the data.
#include <algorithm>
#include <functional>
#include <iterator>

#include <hoist/trace/export.hpp>
#include <hoist/trace/player.hpp>

#include "json.hpp"
#include "shapes.hpp"

namespace hoist::trace {
namespace {

using detail::append_number;
using detail::json_string;

struct ViewerFile {
  std::string_view name;
  std::string_view text;
};

/// In the order of their names.
constexpr ViewerFile viewer_files[] = {
// NOLINT(*-avoid-c-arrays)
#include "viewer_files.inc"
};

std::string viewer_text(std::string_view extension) {
  std::string text;
  for (const ViewerFile& file : viewer_files) {
    if (file.name.ends_with(extension)) text += file.text;
  }
  return text;
}

/// Appends `,"key":[…]`, with a number for each index below `count`.
template <class Get>
void append_column(std::string& out, std::string_view key, std::size_t count, const Get& get) {
  out.append(",\"").append(key).append("\":[");
  for (std::uint32_t index = 0; index < count; ++index)
    append_number(index == 0 ? out : out += ',', get(index));
  out += ']';
}

void append_chains(std::string& out, const std::string& key, const Chains& chains) {
  append_column(out, key + "Parent", chains.count(), [&](ChainId chain) { return chains.parent(chain); });
  append_column(out, key + "Value", chains.count(), [&](ChainId chain) { return chains.last(chain); });
}

void append_nodes(std::string& out, const Nodes& nodes, std::size_t count) {
  detail::append_list(out += R"(,"forms":)", nodes.forms(),
                      [&](const Form& form) { out += detail::json_form(form); });
  append_column(out, "nodeForm", count, [&](NodeId node) { return nodes.form_id(node); });
  append_column(out, "nodeArity", count, [&](NodeId node) { return nodes.children(node).size(); });
  std::vector<NodeId> children;
  for (NodeId node = 0; node < count; ++node)
    std::ranges::copy(nodes.children(node), std::back_inserter(children));
  detail::append_numbers(out += R"(,"children":)", children);
  detail::Shapes shapes(nodes);
  append_column(out, "nodeShape", count, [&](NodeId node) { return shapes.of(node); });
}

void append_events(std::string& out, const std::vector<Event>& events) {
  const auto column = [&](std::string_view key, auto member) {
    append_column(out, key, events.size(),
                  [&](std::size_t index) { return static_cast<std::uint64_t>(events[index].*member); });
  };
  column("kind", &Event::kind);
  column("undone", &Event::undone);
  column("rule", &Event::rule);
  column("path", &Event::path);
  column("stack", &Event::strategies);
  column("before", &Event::before);
  column("after", &Event::after);
  column("previous", &Event::previous);
  column("size", &Event::size);
  column("nanoseconds", &Event::nanoseconds);
}

/// A number that may be missing is written plus one, and as 0 if it is.
std::uint64_t plus_one(std::optional<std::uint32_t> number) {
  return number ? std::uint64_t{*number} + 1 : 0;
}

void append_calls(std::string& out, const Trace& trace) {
  const auto column = [&](std::string_view key, const auto& get) {
    append_column(out, key, trace.calls.size(),
                  [&](CallId id) { return static_cast<std::uint64_t>(std::invoke(get, trace.calls[id])); });
  };
  column("callKind", &Call::kind);
  column("callName", &Call::name);
  column("callReason", &Call::reason);
  column("callEnd", &Call::end);
  column("callMoment", &Call::events_before);
  column("callOutcome", [](const Call& call) { return call.succeeded ? 0 : call.finished ? 1 : 2; });
  column("callInput", [](const Call& call) { return plus_one(call.input); });
  column("callResult", [](const Call& call) { return plus_one(call.result); });
  column("callScope", [](const Call& call) { return plus_one(call.scope); });
  append_column(out, "call", trace.calls.empty() ? 0 : trace.events.size(),
                [&](std::size_t event) { return plus_one(trace.events[event].call); });
  detail::append_counts(out += R"(,"called":)", trace.ending.called);
  detail::append_counts(out += R"(,"failed":)", trace.ending.failed);
}

void append_notes(std::string& out, const PageNotes& notes) {
  detail::append_list(out += R"(,"definitions":)", notes.definitions, [&](const auto& entry) {
    detail::append_strings(
        out, std::vector{entry.first, entry.second.text, entry.second.comment, entry.second.place});
  });
  detail::append_list(out += R"(,"answers":)", notes.answers, [&](const auto& entry) {
    detail::append_strings(out, std::vector{entry.first, entry.second});
  });
  const std::vector<PageNotes::Binding>& bindings = notes.bindings;
  append_column(out, "bindingMoment", bindings.size(), [&](std::size_t at) { return bindings[at].moment; });
  append_column(out, "bindingValue", bindings.size(), [&](std::size_t at) { return bindings[at].value; });
  detail::append_list(out += R"(,"bindingVariable":)", bindings,
                      [&](const PageNotes::Binding& binding) { out += json_string(binding.variable); });
}

std::string page_data(Trace& trace, const PageNotes& notes) {
  const std::size_t recorded_nodes = trace.nodes.count();
  Player player(trace);
  const NodeId input = player.program();
  for (Moment moment = 1; moment <= trace.events.size(); ++moment) player.go_to(moment);

  std::string out = R"({"strategy":)" + json_string(trace.header.strategy);
  out += R"(,"outcome":)" + json_string(to_string(trace.ending.outcome));
  out += R"(,"message":)" + json_string(trace.warning.empty() ? trace.ending.message : trace.warning);
  out += trace.header.timed ? R"(,"timed":true)" : R"(,"timed":false)";
  append_number(out += R"(,"input":)", input);
  append_number(out += R"(,"inputSize":)", trace.nodes.size(input));
  detail::append_counts(out += R"(,"tried":)", trace.ending.tried);
  detail::append_strings(out += R"(,"names":)", trace.names);
  append_nodes(out, trace.nodes, recorded_nodes);
  append_chains(out, "path", trace.paths);
  append_chains(out, "stack", trace.stacks);
  append_events(out, trace.events);
  append_calls(out, trace);
  append_notes(out, notes);
  return out + '}';
}

}  // namespace

std::string to_page(Trace& trace) { return to_page(trace, {}); }

std::string to_page(Trace& trace, const PageNotes& notes) {
  std::string data;
  // With no `<` in it, nothing from the trace can end its element.
  for (const char byte : page_data(trace, notes)) {
    if (byte == '<') {
      data += "\\u003c";
    } else {
      data += byte;
    }
  }
  std::string page = viewer_text(".html");
  const auto fill = [&](std::string_view mark, const std::string& text) {
    page.replace(page.find(mark), mark.size(), text);
  };
  fill("/*STYLE*/", viewer_text(".css"));
  fill("/*SCRIPT*/", viewer_text(".js"));
  fill("/*DATA*/", data);
  return page;
}

}  // namespace hoist::trace
