#pragma once

// A test that lacks its data or a tool is skipped, and never counted as passed:
//
//     TEST_CASE("it runs in Octave" * hoist::test::needs(find_program("octave"), "Octave")) { ... }

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

namespace hoist::test {

/// What each skipped test of this program lacks, by the test's name.
inline std::map<std::string, std::string>& skipped_tests() {
  static std::map<std::string, std::string> tests;
  return tests;
}

/// A decorator for doctest.
struct Need {
  bool is_met;
  const char* what;

  template <class TestCase>
  void fill(TestCase& test) const {
    if (is_met) return;
    test.m_skip = true;
    skipped_tests().emplace(test.m_name, what);
  }
};

/// `present` is a `bool` or an optional. It is computed before `main`, on every start, so keep it quick.
template <class Present>
Need needs(const Present& present, const char* what) {
  return {static_cast<bool>(present), what};
}

/// A Python that has the module. The system's packages serve its own, which may not be first on the PATH.
inline std::optional<std::string> python_with(const std::string& module) {
  for (const std::string python : {"/usr/bin/python3", "python3"}) {
    std::string probe = python;
    probe +=
        " -c 'import importlib.util as u, sys; sys.exit(not u.find_spec(\"" + module + "\"))' 2>/dev/null";
    if (std::system(probe.c_str()) == 0) return python;
  }
  return std::nullopt;
}

}  // namespace hoist::test
