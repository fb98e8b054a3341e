#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include <hoist/support/diagnostic.hpp>

#include "harness/harness.hpp"

using namespace hoist::support;
using doctest::Contains;

TEST_CASE("reading names the file and the cause") {
  const TemporaryDirectory folder;
  const std::string path = folder.write("a b/é.txt", "12345");
  CHECK(read_bytes(path, 5) == "12345");
  CHECK(read_source(path)->name == path);
  CHECK_THROWS_WITH_AS((void)read_bytes(path, 4), Contains("over the limit of 4 bytes"), InputError);
  CHECK_THROWS_WITH_AS((void)read_bytes("/dev/zero", 99), Contains("over the limit"), InputError);
  CHECK_THROWS_WITH_AS((void)read_bytes(folder.path()), Contains("it is a directory"), InputError);
  CHECK_THROWS_WITH_AS((void)read_bytes(folder.file("none")), Contains("none': No such file"), InputError);
}

TEST_CASE("writing keeps permissions and links") {
  const TemporaryDirectory folder;
  const std::string link = folder.file("link");
  REQUIRE(::symlink("target", link.c_str()) == 0);
  write_file_whole(link, "first");
  REQUIRE(::chmod(link.c_str(), 0740) == 0);
  write_file_whole(link, "new");
  CHECK(read_bytes(folder.file("target")) == "new");
  struct stat status {};
  REQUIRE(::stat(link.c_str(), &status) == 0);
  CHECK((status.st_mode & 0777U) == 0740);
}

TEST_CASE("a pipe is written, not replaced") {
  const TemporaryDirectory folder;
  const std::string path = folder.file("pipe");
  REQUIRE(::mkfifo(path.c_str(), 0600) == 0);
  const int reader = ::open(path.c_str(), O_RDONLY | O_NONBLOCK);
  write_file_whole(path, "abc");
  std::string received(3, ' ');
  CHECK(::read(reader, received.data(), 3) == 3);
  CHECK(received == "abc");
  ::close(reader);
}

TEST_CASE("a failed write leaves the old file whole, and nothing beside it") {
  const TemporaryDirectory folder;
  const std::string path = folder.write("file", "old");
  rlimit usual{};
  REQUIRE(::getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit small{1 << 20, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  REQUIRE(::setrlimit(RLIMIT_FSIZE, &small) == 0);
  CHECK_THROWS_WITH_AS(write_file_whole(path, std::string(2 << 20, 'x')), Contains("too large"), InputError);
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(read_bytes(path) == "old");
  CHECK_THROWS_WITH_AS(write_file_whole(folder.path(), "x"), Contains("Is a directory"), InputError);
  CHECK_THROWS_WITH_AS(write_file_whole(folder.file("no/file"), "x"), Contains("No such file"), InputError);
  CHECK(run_process({"ls", "-A", folder.path()}).out == "file\n");
}

TEST_CASE("a temporary directory goes with its contents") {
  std::string path;
  {
    const TemporaryDirectory folder;
    path = folder.path();
    folder.write("a/b", "c");
  }
  CHECK(::access(path.c_str(), F_OK) != 0);
}
