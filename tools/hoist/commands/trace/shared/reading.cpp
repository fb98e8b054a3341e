#include "commands/trace/shared/reading.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <hoist/support/diagnostic.hpp>
#include <hoist/trace/player.hpp>

#ifdef HOIST_HAS_BUILTIN
#include <hoist/builtin/term_codec.hpp>
#include <hoist/term/printer.hpp>
#endif

#include "common/command.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

/// A file that shows how much of it has been read.
class MeteredFile final : public std::filebuf {
 public:
  explicit MeteredFile(std::uint64_t bytes) : progress_("reading the trace", "MiB", bytes >> 20) {}

 private:
  std::streamsize xsgetn(char* text, std::streamsize most) override {
    const std::streamsize count = std::filebuf::xsgetn(text, most);
    bytes_read_ += static_cast<std::uint64_t>(count);
    progress_.reach(bytes_read_ >> 20);
    return count;
  }

  Progress progress_;
  std::uint64_t bytes_read_ = 0;
};

/// `read` takes a path, or a stream and its name. Given the path, it reports what cannot be opened.
template <class Read>
auto read_and_warn(const std::string& path, const Read& read) {
  auto contents = [&] {
    std::error_code no_plain_file;
    const std::uintmax_t bytes = std::filesystem::file_size(path, no_plain_file);
    MeteredFile file(no_plain_file ? 0 : bytes);
    if (path == "-" || no_plain_file || file.open(path, std::ios::in | std::ios::binary) == nullptr)
      return read(path);
    std::istream stream(&file);
    return read(stream, path);
  }();
  warn_about_trace(contents.warning);
  return contents;
}

}  // namespace

void warn_about_trace(const std::string& warning) {
  if (warning.empty()) return;
  std::cerr << support::Diagnostic{.severity = support::Severity::warning, .message = warning}.render();
}

trace::Trace open_trace(const std::string& path) {
#ifdef __GLIBC__
  // Left to itself, glibc raises this threshold as tables grow, and then keeps the ones that they outgrew.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
  return read_and_warn(path, [](auto&... source) { return trace::read(source...); });
}

trace::Stats count_trace(const std::string& path) {
  return read_and_warn(path, [](auto&... source) { return trace::read_stats(source...); });
}

std::vector<std::uint32_t> parse_path(const std::string& text, const std::string& argument) {
  std::vector<std::uint32_t> path;
  if (text == "root") return path;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('.', start), text.size());
    if (!detail::store(text.substr(start, end - start), path).empty()) {
      throw support::InputError(argument + " takes child numbers such as 1.0.2, not '" + text + "'");
    }
    start = end + 1;
  }
  return path;
}

trace::NodeId program_after(trace::Trace& trace, std::optional<std::size_t> step) {
  const Progress progress("replaying the steps");
  trace::Player player(trace);
  player.go_to(step ? trace.after_step(*step) : trace.last);
  return player.program();
}

std::string program_text(const trace::Trace& trace, trace::NodeId program) {
#ifdef HOIST_HAS_BUILTIN
  if (trace.header.codec == trace::Codec<Term>::name) {
    return term::print(trace::Decoder<Term>(trace.nodes).decode(program)) + '\n';
  }
#endif
  return trace.nodes.print(program) + '\n';
}

}  // namespace hoist::cli
