#include "common/interrupt.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <optional>
#include <utility>

#include <hoist/support/files.hpp>
#include <hoist/support/system.hpp>

#include "common/command.hpp"
#include "common/progress.hpp"
#include "common/short_text.hpp"

namespace hoist::cli {
namespace {

std::atomic<bool> cancel_requested = false;
/// The memory watch sets the flag too.
std::atomic<bool> interrupt_seen = false;
std::atomic<bool> asked_to_end = false;
std::atomic<bool> work_polls = false;
std::atomic<int> interrupt_holds = 0;

void exit_if_due() {
  if (!interrupted() || work_polls || interrupt_holds > 0) return;
  Progress::erase();
  (ShortText() << "error: cancelled\n").write_to(STDERR_FILENO);
  _exit(exit_limit);
}

void on_interrupt(int number, siginfo_t* origin, void* /*context*/) {
  // `timeout` and others send SIGTERM twice, so only a second Ctrl-C kills.
  if (number == SIGINT && interrupted()) {
    Progress::erase();
    std::signal(number, SIG_DFL);
    std::raise(number);
    return;
  }
  const int earlier_error = errno;
  if (number != SIGINT) asked_to_end = true;
  interrupt_seen = cancel_requested = true;
  // A terminal signals our children itself; `kill` may not have.
  if (number != SIGINT || origin->si_code == SI_USER) support::signal_descendants(getpid(), number);
  exit_if_due();
  errno = earlier_error;
}

void catch_signal(int number) {
  struct sigaction action {};
  action.sa_sigaction = on_interrupt;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(number, &action, nullptr);
}

bool is_ignored(int number) {
  struct sigaction now {};
  return sigaction(number, nullptr, &now) == 0 && now.sa_handler == SIG_IGN;
}

}  // namespace

std::atomic<bool>& cancel_flag() {
  work_polls = true;
  static bool installed = false;
  if (!std::exchange(installed, true)) catch_signal(SIGINT);
  return cancel_requested;
}

void exit_on_interrupt() {
  // A shell has a script's background jobs ignore Ctrl-C, and `nohup` a lost terminal.
  static bool installed = false;
  if (!std::exchange(installed, true)) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      if (!is_ignored(number)) catch_signal(number);
    }
  }
  work_polls = false;
  exit_if_due();
}

bool interrupted() { return asked_to_end || (interrupt_seen && cancel_requested); }

InterruptHold::InterruptHold() { ++interrupt_holds; }

InterruptHold::~InterruptHold() {
  --interrupt_holds;
  exit_if_due();
}

void write_output(const std::string& path, std::string_view bytes) {
  // A pipe or a terminal may block for ever, and needs no temporary file.
  struct stat status {};
  std::optional<InterruptHold> hold;
  if (path != "-" && (stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode))) hold.emplace();
  support::write_file_whole(path, bytes);
}

}  // namespace hoist::cli
