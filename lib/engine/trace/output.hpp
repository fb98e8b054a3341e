#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>

#include <hoist/core/detail/inline.hpp>
#include <hoist/trace/header.hpp>
#include <hoist/trace/nodes.hpp>

#include "json.hpp"
#include "records.hpp"

namespace hoist::trace::detail {

/// Turns records into the lines of a file. After an error it writes nothing more.
class Output {
 public:
  Output(std::string path, bool unbuffered, const Nodes& nodes);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void header(const Header& header);
  /// The node's number in the file. Its parts that are new go out ahead of the next record.
  std::uint32_t number_of(NodeId root) {
    if (root >= node_numbers_.size() || node_numbers_[root] == 0) add_new_parts(root);
    return node_numbers_[root] - 1;
  }
  void start(std::uint32_t program, std::uint64_t size);
  void change(const ChangeRecord& record);
  void undo(const UndoRecord& record);
  void begin_call(const CallRecord& record);
  void end_call(const ReturnRecord& record);
  /// Closes the file.
  void end(const Ending& ending, std::optional<std::uint32_t> result);

  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  void add_new_parts(NodeId root);
  void add_node(NodeId node);
  void add_form(FormId form);
  void write_nodes();
  HOIST_INLINE void begin_record(std::string_view event) {
    if (!new_nodes_.empty()) write_nodes();
    ((buffer_ += R"({"event":")") += event) += '"';
  }
  HOIST_INLINE void member(std::string_view key, std::uint64_t value) {
    append_number(((buffer_ += ",\"") += key) += "\":", value);
  }
  HOIST_INLINE void member(std::string_view key, std::string_view text) {
    append_string(((buffer_ += ",\"") += key) += "\":", text);
  }
  void end_record();
  void flush();
  void close();
  void fail();

  std::string path_;
  std::FILE* file_;
  bool unbuffered_;
  bool timed_ = false;
  TextBuffer buffer_;
  std::string error_;
  std::uint64_t records_ = 0;

  const Nodes& nodes_;
  /// For each id, its number in the file plus one; 0 if it is not there yet.
  FlatArray<std::uint32_t> form_numbers_;
  FlatArray<std::uint32_t> node_numbers_;
  std::uint32_t forms_numbered_ = 0;
  std::uint32_t nodes_numbered_ = 0;
  std::uint32_t nodes_written_ = 0;
  TextBuffer new_forms_;
  TextBuffer new_nodes_;
  /// The last form that was written, without its label, and the JSON of that. Most new forms are literals.
  const Form* unlabelled_ = nullptr;
  std::string after_label_;
  FlatArray<NodeId> pending_;
};

}  // namespace hoist::trace::detail
