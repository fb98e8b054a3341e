#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>
#include <string_view>

#include "needs.hpp"

// With --list-skipped it runs nothing; skipped.cmake reads the list.
int main(int argc, char** argv) {
  for (const auto& [name, lack] : hoist::test::skipped_tests())
    std::cerr << "skipped: " << name << " (needs " << lack << ")\n";
  if (argc == 2 && std::string_view(argv[1]) == "--list-skipped") return 0;
  return doctest::Context(argc, argv).run();
}
