#pragma once

#include <doctest/doctest.h>

#include <map>
#include <string>
#include <vector>

#include <hoist/mote/compiler.hpp>

#include "harness/harness.hpp"

namespace mote_tests {

using hoist::mote::Compilation;
using hoist::mote::Options;
using hoist::test::contains;

/// Texts by file name.
using Sources = std::map<std::string, std::string>;

inline Compilation compile(const Sources& sources, const Options& options = {.passes = 1}) {
  const auto find = [&](const std::string& name) {
    return sources.contains(name) ? hoist::support::make_source(name, sources.at(name)) : nullptr;
  };
  return hoist::mote::compile(find, options);
}

/// An application whose one stage is `a.run`.
inline Sources single(const std::string& module) { return {{"pipeline.py", "[a.run]"}, {"a.py", module}}; }

inline const hoist::mote::Array* find_array(const Compilation& result, const std::string& name) {
  for (const hoist::mote::Array& array : result.memory.arrays) {
    if (array.name == name) return &array;
  }
  return nullptr;
}

inline const hoist::mote::Array& array_named(const Compilation& result, const std::string& name) {
  REQUIRE_MESSAGE(find_array(result, name) != nullptr, name);
  return *find_array(result, name);
}

inline std::string output_of(const std::vector<std::string>& command) {
  const auto result = hoist::support::run_process(
      command, {.environment = {"ASAN_OPTIONS=detect_leaks=0"}, .timeout_seconds = 120});
  REQUIRE_MESSAGE(result.succeeded(), command[0], ": ", result.err);
  return result.out;
}

/// Builds the C as strict C99, with warnings as errors, and gives what it prints.
inline std::string build_and_run(const std::string& c_source, const std::vector<std::string>& flags = {},
                                 const Sources& headers = {}) {
  const hoist::test::TemporaryDirectory folder;
  for (const auto& header : headers) folder.write(header.first, header.second);
  std::vector<std::string> command = {
      "gcc", "-std=c99", "-pedantic",       "-Wall", "-Wextra", "-Werror", folder.write("out.c", c_source),
      "-lm", "-o",       folder.file("out")};
  command.insert(command.end(), flags.begin(), flags.end());
  output_of(command);
  return output_of({folder.file("out")});
}

inline std::string run(const Sources& sources, std::uint64_t passes = 1) {
  return build_and_run(compile(sources, {.passes = passes}).c_source, {}, sources);
}

}  // namespace mote_tests
