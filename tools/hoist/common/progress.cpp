#include "common/progress.hpp"

#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "common/short_text.hpp"

namespace hoist::cli {
namespace {

constexpr itimerval progress_timer{.it_interval = {0, 250'000}, .it_value = {1, 0}};
constexpr std::string_view erase_to_line_end = "\x1b[K";

std::atomic<const Progress*> innermost_progress = nullptr;
std::atomic<std::chrono::steady_clock::time_point> progress_start;
std::atomic<bool> progress_on_screen = false;

bool terminal_takes_progress() {
  static const bool takes = [] {
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
  }();
  return takes;
}

bool is_background_job() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

/// A line that wraps could not be erased.
std::size_t usable_columns() {
  winsize window{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col - 1U : 79;
}

}  // namespace

Progress::Progress(const char* activity, const char* unit, std::uint64_t total, Gauge gauge)
    : activity_(activity), unit_(unit), total_(total), gauge_(gauge), outer_(innermost_progress) {
  innermost_progress = this;
  if (activity == nullptr) erase();
  if (outer_ != nullptr || !terminal_takes_progress()) return;
  progress_start = std::chrono::steady_clock::now();
  struct sigaction action {};
  action.sa_handler = draw;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&action.sa_mask, number);
  sigaction(SIGALRM, &action, nullptr);
  setitimer(ITIMER_REAL, &progress_timer, nullptr);
}

Progress::~Progress() {
  innermost_progress = outer_;
  if (outer_ != nullptr || !terminal_takes_progress()) return;
  const itimerval never{};
  setitimer(ITIMER_REAL, &never, nullptr);
  erase();
}

void Progress::erase() {
  if (progress_on_screen.exchange(false) && !is_background_job())
    (ShortText() << "\r" << erase_to_line_end).write_to(STDERR_FILENO);
}

void Progress::draw(int /*signal*/) {
  const Progress* shown = innermost_progress;
  if (shown == nullptr || shown->activity_ == nullptr) return;
  const int earlier_error = errno;
  ShortText line;
  line << shown->activity_.load();
  const std::uint64_t done = shown->gauge_ != nullptr ? shown->gauge_() : shown->done_.load();
  if (done > 0 || shown->total_ > 0) {
    line << ": " << done;
    if (shown->total_ > 0) line << " of " << shown->total_;
    line << " " << shown->unit_;
  }
  const auto elapsed = std::chrono::steady_clock::now() - progress_start.load();
  line << " (" << static_cast<std::uint64_t>(elapsed / std::chrono::seconds(1)) << " s)";
  if (!is_background_job()) {
    progress_on_screen = true;
    (ShortText() << "\r" << line.view().substr(0, usable_columns()) << erase_to_line_end)
        .write_to(STDERR_FILENO);
  }
  errno = earlier_error;
}

}  // namespace hoist::cli
