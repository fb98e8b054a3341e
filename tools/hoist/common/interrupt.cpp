#include "common/interrupt.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <optional>

#include <hoist/support/files.hpp>

#include "common/command.hpp"
#include "common/progress.hpp"
#include "common/short_text.hpp"

namespace hoist::cli {
namespace {

std::atomic<bool> cancel_requested = false;
/// The memory watch sets the flag too.
std::atomic<bool> interrupt_seen = false;
std::atomic<bool> work_polls = false;
std::atomic<int> interrupt_holds = 0;

void exit_if_due() {
  if (!interrupted() || work_polls || interrupt_holds > 0) return;
  Progress::erase();
  (ShortText() << "error: cancelled\n").write_to(STDERR_FILENO);
  _exit(exit_limit);
}

void interrupt_descendants(pid_t parent) {
  const auto number = static_cast<std::uint64_t>(parent);
  const int file =
      open((ShortText() << "/proc/" << number << "/task/" << number << "/children").c_str(), O_RDONLY);
  if (file < 0) return;
  std::array<char, 512> list{};
  const char* end = list.data() + std::max<ssize_t>(read(file, list.data(), list.size()), 0);
  close(file);
  for (const char* next = list.data(); next < end; ++next) {
    pid_t child = 0;
    next = std::from_chars(next, end, child).ptr;
    if (child <= 0 || next == end) return;  // a space follows each whole number
    interrupt_descendants(child);
    kill(child, SIGINT);
  }
}

void on_interrupt(int number, siginfo_t* origin, void* /*context*/) {
  if (interrupted()) {
    Progress::erase();
    std::signal(number, SIG_DFL);
    std::raise(number);
    return;
  }
  const int earlier_error = errno;
  interrupt_seen = cancel_requested = true;
  // A terminal signals our children itself; `kill` may not have.
  if (origin->si_code == SI_USER) interrupt_descendants(getpid());
  exit_if_due();
  errno = earlier_error;
}

void catch_interrupts() {
  static bool installed = false;
  if (std::exchange(installed, true)) return;
  struct sigaction action {};
  action.sa_sigaction = on_interrupt;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

}  // namespace

std::atomic<bool>& cancel_flag() {
  work_polls = true;
  catch_interrupts();
  return cancel_requested;
}

void exit_on_interrupt() {
  // A shell has a script's background jobs ignore Ctrl-C.
  if (struct sigaction now{}; sigaction(SIGINT, nullptr, &now) == 0 && now.sa_handler != SIG_IGN)
    catch_interrupts();
  work_polls = false;
  exit_if_due();
}

bool interrupted() { return interrupt_seen && cancel_requested; }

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
