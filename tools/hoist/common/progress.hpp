#pragma once

#include <atomic>
#include <cstdint>

namespace hoist::cli {

/// While it lives, and once a second has passed, keeps a line like `rewriting: 52000 steps (3 s)` on standard
/// error, if that is a terminal. Print nothing meanwhile. An inner one stands in for the one around it.
/// A timer's signal draws the line, so the work needs no hook and the process no second thread.
class Progress {
 public:
  /// How much is done. Called in a signal handler.
  using Gauge = std::uint64_t (*)();

  /// The texts must outlive it. With a null `activity`, nothing is shown.
  explicit Progress(const char* activity, const char* unit = "", std::uint64_t total = 0,
                    Gauge gauge = nullptr);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void now(const char* activity) { activity_ = activity; }
  void reach(std::uint64_t done) { done_ = done; }

  /// Takes the line off the screen. Safe in a signal handler.
  static void erase();

 private:
  static void draw(int signal);

  std::atomic<const char*> activity_;
  const char* unit_;
  std::uint64_t total_;
  Gauge gauge_;
  std::atomic<std::uint64_t> done_ = 0;
  const Progress* outer_;
};

/// The result of `work`, with progress shown meanwhile.
template <class Work>
auto with_progress(const char* activity, const Work& work) {
  const Progress progress(activity);
  return work();
}

}  // namespace hoist::cli
