#include <hoist/support/system.hpp>

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>

#include "harness/harness.hpp"

using namespace hoist::support;

TEST_CASE("the lowest limit of a control group and its parents counts") {
  const TemporaryDirectory root;
  CHECK_FALSE(control_group_memory(root.path()));
  root.write("proc/self/cgroup", "0::/user/job:1\n");
  root.write("sys/fs/cgroup/user/job:1/memory.max", "max\n");
  CHECK_FALSE(control_group_memory(root.path()));
  root.write("sys/fs/cgroup/user/memory.max", "5000\n");
  root.write("sys/fs/cgroup/memory.max", "9000\n");
  CHECK(control_group_memory(root.path()) == 5000);

  root.write("proc/self/cgroup", "5:cpu,cpuacct:/user\n4:memory:/docker/hidden\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
  CHECK(control_group_memory(root.path()) == 3000);
}

TEST_CASE("the process holds some of the memory that it may use") {
  CHECK(resident_memory() > 0);
  CHECK(resident_memory() < available_memory());
}

TEST_CASE("a relative base directory is ignored") {
  setenv("HOIST_TEST_BASE", "/caches", 1);
  CHECK(user_folder("HOIST_TEST_BASE", ".cache") == "/caches/hoist");
  setenv("HOIST_TEST_BASE", "caches", 1);
  CHECK(user_folder("HOIST_TEST_BASE", ".cache") == user_folder("HOIST_TEST_UNSET", ".cache"));
}

TEST_CASE("a compiler's setting may have arguments, or spaces in its path") {
  CHECK(command_words(" ccache  g++ -m64") == std::vector<std::string>{"ccache", "g++", "-m64"});
  CHECK(command_words("").empty());
  const TemporaryDirectory folder;
  const std::string path = folder.write("my tools/c++", "");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  CHECK(command_words(path) == std::vector{path});
}
