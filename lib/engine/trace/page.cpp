// Writes the viewer's page. tools/viewer/src/model.js describes the data.
#include <algorithm>
#include <iterator>

#include <hoist/trace/export.hpp>
#include <hoist/trace/player.hpp>

#include "json.hpp"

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

std::string page_data(Trace& trace) {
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
  return out + '}';
}

}  // namespace

std::string to_page(Trace& trace) {
  std::string data;
  // With no `<` in it, nothing from the trace can end its element.
  for (const char byte : page_data(trace)) {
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
