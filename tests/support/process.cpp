#include <doctest/doctest.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include <hoist/support/diagnostic.hpp>

#include "harness/harness.hpp"

using namespace hoist::support;

TEST_CASE("arguments reach a process as they are") {
  CHECK(run_process({"printf", "%s|", "a b", "$HOME;*", ""}).out == "a b|$HOME;*||");
}

TEST_CASE("large input and both outputs pass without deadlock") {
  const std::string input(1 << 20, 'x');
  const ProcessResult result = run_process({"sh", "-c", "tee /dev/stderr; exit 7"}, {.input = input});
  CHECK(result.status == 7);
  CHECK((result.out == input));
  CHECK((result.err == input));
  CHECK(run_process({"true"}, {.input = input}).succeeded());
}

TEST_CASE("a process gets its directory and environment") {
  const TemporaryDirectory folder;
  folder.write("here", "found ");
  const ProcessOptions options{.directory = folder.path(), .environment = {"HOME=elsewhere"}};
  CHECK(run_process({"sh", "-c", "cat here; printenv HOME"}, options).out == "found elsewhere\n");
}

TEST_CASE("a timeout, a cancellation and a signal end a process") {
  const std::atomic<bool> cancel = true;
  CHECK(run_process({"sleep", "60"}, {.timeout_seconds = 0.01}).stopped);
  CHECK(run_process({"sleep", "60"}, {.cancel = &cancel}).stopped);
  CHECK(run_process({"sh", "-c", "kill -TERM $$"}).status == 143);
}

TEST_CASE("stopping a process ends those that it started") {
  const TemporaryDirectory folder;
  // The inner shell says when it is ready, and later that it was told to end.
  folder.write("inner", "trap ': >ended; exit' TERM; sleep 60 & : >ready; wait");
  const auto appears = [&](const char* name) {
    for (int tries = 0; tries < 3000 && !std::filesystem::exists(folder.file(name)); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return std::filesystem::exists(folder.file(name));
  };
  std::atomic<bool> cancel = false;
  const std::jthread canceller([&] {
    appears("ready");
    cancel = true;
  });
  CHECK(run_process({"sh", "-c", "sh inner | cat"}, {.directory = folder.path(), .cancel = &cancel}).stopped);
  CHECK(appears("ended"));
}

TEST_CASE("a status is known even if SIGCHLD is ignored") {
  const auto earlier = std::signal(SIGCHLD, SIG_IGN);
  CHECK(run_process({"sh", "-c", "exit 7"}).status == 7);
  CHECK((std::signal(SIGCHLD, earlier) == SIG_IGN));
}

TEST_CASE("a missing program is named") {
  CHECK_THROWS_WITH_AS((void)run_process({"no-such-program"}), doctest::Contains("'no-such-program'"),
                       InputError);
  CHECK_FALSE(find_program("no-such-program"));
  CHECK(find_program("sh").value_or("").ends_with("/sh"));
}
