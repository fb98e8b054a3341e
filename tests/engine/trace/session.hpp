#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/harness.hpp"

namespace trace_test {

using hoist::support::ProcessResult;
using hoist::test::contains;

/// A folder in which commands run, with a pack of its own.
struct Session {
  explicit Session(std::string_view pack = "rule dropZero: ?x + 0 => ?x\nrule dropOne: ?x * 1 => ?x\n") {
    folder.write("my.hoist", pack);
  }
  [[nodiscard]] ProcessResult hoist(std::vector<std::string> arguments) const {
    return hoist::test::run_hoist(std::move(arguments), "", folder.path());
  }
  ProcessResult rewrite(const std::string& strategy, const std::string& term,
                        const std::string& trace = "t") const {
    return hoist({"rewrite", "-p", "my.hoist", "-s", strategy, "-e", term, "--trace", trace});
  }
  [[nodiscard]] std::string why_not(const std::string& rule) const {
    return hoist({"trace", "why-not", "t", rule}).out;
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    return hoist::support::read_bytes(folder.file(name));
  }

  hoist::test::TemporaryDirectory folder;
};

}  // namespace trace_test
