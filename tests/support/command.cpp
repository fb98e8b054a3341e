#ifdef HOIST_FRAME

#include <doctest/doctest.h>

#include "harness/harness.hpp"

using namespace hoist::support;
using hoist::test::contains;

namespace {

ProcessResult run_frame(std::vector<std::string> arguments, const std::string& input = "") {
  arguments.insert(arguments.begin(), HOIST_FRAME);
  return run_process(arguments, {.input = input});
}

std::string usage_error(const std::vector<std::string>& arguments) {
  const ProcessResult result = run_frame(arguments);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  return result.err;
}

}  // namespace

TEST_CASE("arguments reach their variables unchanged") {
  CHECK(run_frame({"group", "echo", "-p", "a", "x", "-p", "[b,c]", "y", "-e", "[1, 2]", "-n", "3"}).out ==
        "file=x file=y pack=a pack=[b,c] [1, 2] 3\n");
  CHECK(run_frame({"group", "echo", "[a,b]", "read", "echo"}).out == "file=[a,b] file=read file=echo  9\n");
  CHECK(run_frame({"group", "echo", "-e", "-x + 1"}).out == "-x + 1 9\n");
  CHECK(run_frame({"group", "echo", "--loud"}).status == 1);
  CHECK(run_frame({"read", "-"}, "a\r\n").out == "a\n");
}

TEST_CASE("help shows an example") {
  const ProcessResult help = run_frame({"group", "echo", "--help"});
  CHECK(help.succeeded());
  CHECK(contains(help.out, "Example:\n  hoist group echo a"));
  CHECK(contains(help.out, "--pack PACK"));
  CHECK(run_frame({"--version"}).out.starts_with("hoist "));
}

TEST_CASE("bad usage exits with 2 and says what to write") {
  CHECK(contains(usage_error({}), "Usage: hoist"));
  CHECK(contains(usage_error({"group"}), "Prints its arguments"));
  CHECK(usage_error({"raed"}) == "error: unknown command 'raed'\nhelp: did you mean 'read'?\n");
  CHECK(contains(usage_error({"group", "echo", "--lood"}), "did you mean '--loud'?"));
  CHECK(contains(usage_error({"read"}), "FILE is required\nhelp: see 'hoist read --help'"));
  CHECK(contains(usage_error({"read", "a", "b"}), "unexpected argument 'b'"));
  CHECK(contains(usage_error({"group", "echo", "-n", "-1"}), "--count takes a whole number, 0 or more"));
  CHECK(contains(usage_error({"group", "echo", "-n", "99999999999"}), "smaller"));
  CHECK(contains(usage_error({"group", "echo", "--mode", "x"}), "one of fast, slow"));
  CHECK(contains(usage_error({"read", "no such file"}), "cannot read 'no such file'"));
}

TEST_CASE("running out of memory is a limit") { CHECK(run_frame({"exhaust"}).status == 3); }

TEST_CASE("the first interrupt cancels and the second kills") {
  const ProcessResult result = run_frame({"interrupt"});
  CHECK(result.out == "1");
  CHECK(result.status == 130);
}

TEST_CASE("a closed pipe ends quietly, and a full device does not") {
  const ProcessOptions options{.input = std::string(1 << 20, 'x')};
  const ProcessResult piped = run_process({"sh", "-c", "\"$0\" read - | head -c 1", HOIST_FRAME}, options);
  CHECK(piped.out == "x");
  CHECK(piped.err.empty());
  const ProcessResult full = run_process({"sh", "-c", "\"$0\" --version >/dev/full", HOIST_FRAME});
  CHECK(full.status == 2);
  CHECK(full.err == "error: cannot write to standard output\n");
}

#endif
