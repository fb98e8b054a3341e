#include "output.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

#include <hoist/support/diagnostic.hpp>
#include <hoist/support/input_guard.hpp>

#include "growth.hpp"
#include "json.hpp"

namespace hoist::trace::detail {
namespace {

constexpr std::size_t write_block_bytes = std::size_t{1} << 16U;
/// A short run loses nothing if it crashes; a long one is not slowed by a system call for each step.
constexpr std::uint64_t unbuffered_events = 4096;
/// The header and the start record come before the first event.
constexpr std::uint64_t unbuffered_records = 2 + unbuffered_events;

std::FILE* open_for_writing(const std::string& path) {
  support::refuse_to_replace_input(path);
  return path == "-" ? stdout : std::fopen(path.c_str(), "wbe");
}

}  // namespace

Output::Output(std::string path, bool unbuffered, const Nodes& nodes)
    : path_(std::move(path)), file_(open_for_writing(path_)), unbuffered_(unbuffered), nodes_(nodes) {
  if (file_ != nullptr) return;
  fail();
  throw support::InputError(error_);
}

Output::~Output() { close(); }

void Output::fail() {
  if (error_.empty()) error_ = "cannot write the trace '" + path_ + "': " + std::strerror(errno);
}

void Output::flush() {
  if (error_.empty() && file_ != nullptr) {
    if (std::fwrite(buffer_.text().data(), 1, buffer_.size(), file_) != buffer_.size() ||
        std::fflush(file_) != 0)
      fail();
  }
  buffer_.clear();
}

void Output::close() {
  flush();
  std::FILE* file = std::exchange(file_, nullptr);
  if (file != nullptr && file != stdout && std::fclose(file) != 0) fail();
}

void Output::header(const Header& header) {
  timed_ = header.timed;
  buffer_ += R"({"format":"hoist-trace")";
  member("version", header.has_calls ? 2 : 1);
  member("strategy", header.strategy);
  member("input", header.input);
  if (!header.codec.empty()) member("codec", header.codec);
  if (header.timed) buffer_ += R"(,"timed":true)";
  append_list(buffer_ += R"(,"packs":)", header.packs, [&](const PackText& pack) {
    buffer_ += R"({"name":)" + json_string(pack.name);
    if (!pack.in_scope) buffer_ += R"(,"in_scope":false)";
    if (pack.text) member("text", *pack.text);
    buffer_ += '}';
  });
  if (!header.functions.empty()) {
    append_list(buffer_ += R"(,"functions":)", header.functions, [&](const HostFunction& function) {
      buffer_ += R"({"name":)" + json_string(function.name);
      member("min_arity", function.min_arity);
      member("max_arity", function.max_arity);
      buffer_ += '}';
    });
  }
  end_record();
}

void Output::add_new_parts(NodeId root) {
  form_numbers_.resize(nodes_.form_count());
  node_numbers_.resize(nodes_.count());
  for (pending_.push_back(root); !pending_.empty();) {
    const NodeId node = pending_.back();
    if (node_numbers_[node] == 0) {
      const auto children = nodes_.children(node);
      for (auto child = children.rbegin(); child != children.rend(); ++child) {
        if (node_numbers_[*child] == 0) pending_.push_back(*child);
      }
      if (pending_.back() != node) continue;
      add_node(node);
    }
    pending_.pop_back();
  }
}

void Output::add_form(FormId form) {
  if (const Form& rest = nodes_.unlabelled(form); &rest != std::exchange(unlabelled_, &rest))
    after_label_ = json_after_label(rest);
  if (!new_forms_.empty()) new_forms_ += ',';
  append_string(new_forms_ += R"({"label":)", nodes_.label(form));
  new_forms_ += after_label_;
}

void Output::add_node(NodeId node) {
  std::uint32_t& form = form_numbers_[nodes_.form_id(node)];
  if (form == 0) {
    form = ++forms_numbered_;
    add_form(nodes_.form_id(node));
  }
  if (!new_nodes_.empty()) new_nodes_ += ',';
  append_number(new_nodes_ += '[', form - 1);
  for (const NodeId child : nodes_.children(node)) append_number(new_nodes_ += ',', node_numbers_[child] - 1);
  new_nodes_ += ']';
  node_numbers_[node] = ++nodes_numbered_;
  // Lines stay short, so that a reader needs little memory.
  if (new_nodes_.size() + new_forms_.size() >= write_block_bytes / 4) write_nodes();
}

void Output::write_nodes() {
  buffer_ += R"({"event":"nodes")";
  member("first", std::exchange(nodes_written_, nodes_numbered_));
  if (!new_forms_.empty()) ((buffer_ += R"(,"forms":[)") += new_forms_.text()) += ']';
  ((buffer_ += R"(,"nodes":[)") += new_nodes_.text()) += "]}\n";
  new_forms_.clear();
  new_nodes_.clear();
  if (buffer_.size() >= write_block_bytes) flush();
}

void Output::end_record() {
  buffer_ += "}\n";
  if (++records_ <= unbuffered_records || unbuffered_ || buffer_.size() >= write_block_bytes) flush();
}

void Output::start(std::uint32_t program, std::uint64_t size) {
  begin_record("start");
  member("program", program);
  member("size", size);
  end_record();
}

void Output::change(const ChangeRecord& record) {
  begin_record(to_string(record.kind));
  if (record.kind == EventKind::step || record.kind == EventKind::nested) member("rule", record.rule);
  if (record.up > 0) member("up", record.up);
  if (!record.down.empty()) append_numbers(buffer_ += R"(,"down":)", record.down);
  if (record.leave > 0) member("leave", record.leave);
  if (!record.enter.empty()) append_strings(buffer_ += R"(,"enter":)", record.enter);
  member("before", record.before);
  member("after", record.after);
  member("size", record.size);
  if (record.fresh_names > 0) member("fresh", record.fresh_names);
  if (timed_) member("ns", record.nanoseconds);
  end_record();
}

void Output::undo(const UndoRecord& record) {
  begin_record("undo");
  member("count", record.count);
  append_counts(buffer_ += R"(,"rules":)", record.rules);
  if (record.reuses > 0) member("reuses", record.reuses);
  if (record.edits > 0) member("edits", record.edits);
  member("size", record.size);
  end_record();
}

void Output::begin_call(const CallRecord& record) {
  begin_record("call");
  member("kind", to_string(record.kind));
  member("name", record.name);
  if (record.input) member("input", *record.input);
  if (record.scope) member("scope", *record.scope);
  end_record();
}

void Output::end_call(const ReturnRecord& record) {
  begin_record("return");
  member("outcome", to_string(record.outcome));
  if (record.result) member("result", *record.result);
  if (!record.reason.empty()) member("reason", record.reason);
  end_record();
}

void Output::end(const Ending& ending, std::optional<std::uint32_t> result) {
  begin_record("end");
  member("outcome", to_string(ending.outcome));
  if (result) member("result", *result);
  if (!ending.message.empty()) member("message", ending.message);
  append_counts(buffer_ += R"(,"tried":)", ending.tried);
  if (!ending.called.empty()) append_counts(buffer_ += R"(,"called":)", ending.called);
  if (!ending.failed.empty()) append_counts(buffer_ += R"(,"failed":)", ending.failed);
  std::string saturations;
  append_saturations(saturations, ending.saturations);
  buffer_ += saturations;
  end_record();
  close();
}

}  // namespace hoist::trace::detail
