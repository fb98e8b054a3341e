// What Ctrl-C does, and SIGTERM and SIGHUP with it. Work that polls takes `cancel_flag()`; all other work is
// ended on the spot.
#pragma once

#include <string>
#include <string_view>

namespace hoist::cli {

/// Until the next call of `cancel_flag()`, Ctrl-C says "cancelled" and ends the process with `exit_limit`.
/// So does, now, one that came earlier and that the work did not heed.
void exit_on_interrupt();

/// Whether Ctrl-C has set the flag; after SIGTERM or SIGHUP, true even if the flag is cleared. Unlike
/// `cancel_flag()`, changes nothing.
[[nodiscard]] bool interrupted();

/// While it lives, Ctrl-C stops our child processes, but its exit waits, so that temporary files can go.
class InterruptHold {
 public:
  InterruptHold();
  InterruptHold(const InterruptHold&) = delete;
  InterruptHold& operator=(const InterruptHold&) = delete;
  ~InterruptHold();
};

/// `support::write_file_whole`, with Ctrl-C held back while its temporary file exists.
void write_output(const std::string& path, std::string_view bytes);

}  // namespace hoist::cli
