#include <hoist/trace/export.hpp>

#include "json.hpp"

namespace hoist::trace {
namespace {

std::string microseconds(std::uint64_t nanoseconds) {
  return std::to_string(nanoseconds / 1000) + '.' + std::to_string(1000 + nanoseconds % 1000).substr(1);
}

std::string graphviz_string(std::string_view text) {
  std::string out = "\"";
  // Graphviz takes at most 16,384 bytes between two quotes, and cannot lay out a much wider node than this.
  constexpr std::size_t longest_line = 2000;
  std::size_t line_start = 0;
  for (const char byte : printable(text)) {
    if (out.size() - line_start > longest_line && (static_cast<unsigned char>(byte) & 0xC0U) != 0x80) {
      out += R"(\n" + ")";
      line_start = out.size();
    }
    if (byte == '"' || byte == '\\') out += '\\';
    // Graphviz reads entities even in a quoted label.
    out += byte == '&' ? std::string("&amp;") : std::string(1, byte);
  }
  return out + '"';
}

std::string graphviz_label(const Nodes& nodes, NodeId node) {
  const Form& form = nodes.form(node);
  if (form.binder) return form.binder->lead + form.binder->name;
  // One node serves every scope, so a variable has its index and no name.
  return form.variable ? '$' + std::to_string(*form.variable) : form.label;
}

}  // namespace

std::string to_chrome_json(const Trace& trace) {
  std::string out = R"({"displayTimeUnit":"ns","traceEvents":[)";
  std::uint64_t now = 0;
  const char* separator = "\n";
  const auto emit = [&](char phase, std::string_view name, const std::string& rest = "") {
    out += separator + (R"({"name":)" + detail::json_string(name)) + R"(,"ph":")" + phase +
           R"(","pid":1,"tid":1,"ts":)" + microseconds(now) + rest + '}';
    separator = ",\n";
  };
  ChainId open = Chains::empty;
  const auto switch_to = [&](ChainId stack) {
    const ChainId fork = trace.stacks.common(open, stack);
    for (; open != fork; open = trace.stacks.parent(open)) emit('E', trace.names[trace.stacks.last(open)]);
    for (const auto name : trace.stacks.values(stack, trace.stacks.length(fork)))
      emit('B', trace.names[name]);
    open = stack;
  };

  emit('B', trace.header.strategy);
  for (const Event& event : trace.events) {
    switch_to(event.strategies);
    const std::uint64_t duration = trace.header.timed ? event.nanoseconds : 1000;
    const std::string& rule = trace.names[event.rule];
    emit('X', rule.empty() ? to_string(event.kind) : rule,
         R"(,"dur":)" + microseconds(duration) + R"(,"cat":)" +
             detail::json_string(event.undone ? "undone" : to_string(event.kind)) + R"(,"args":{"event":)" +
             detail::json_string(trace.describe(event)) + '}');
    now += duration;
    emit('C', "size", R"(,"args":{"nodes":)" + std::to_string(event.size) + '}');
  }
  switch_to(Chains::empty);
  emit('E', trace.header.strategy);
  return out + "\n]}\n";
}

std::string to_graphviz(const Nodes& nodes, NodeId root) {
  std::string out =
      "digraph term {\n  ordering=out;\n  node [shape=box, style=rounded, fontname=monospace];\n";
  std::vector<bool> reached(std::size_t{root} + 1);
  reached[root] = true;
  for (NodeId node = root + 1; node-- > 0;) {
    if (!reached[node]) continue;
    const std::string name = "  n" + std::to_string(node);
    out += name + " [label=" + graphviz_string(graphviz_label(nodes, node)) + "];\n";
    const auto children = nodes.children(node);
    for (std::size_t index = 0; index < children.size(); ++index) {
      reached[children[index]] = true;
      out += name + " -> n" + std::to_string(children[index]);
      out += children.size() > 1 ? " [label=" + std::to_string(index) + "];\n" : ";\n";
    }
  }
  return out + "}\n";
}

}  // namespace hoist::trace
