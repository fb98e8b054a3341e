#pragma once

#include <string>

#include <hoist/tym/compiler.hpp>

namespace hoist::test {

inline tym::Program read_tym(const std::string& text) {
  return tym::read_program(support::make_source("f.tym", text), tym::Export::all_functions);
}

inline std::string translate_tym(const std::string& text) {
  tym::Program program = read_tym(text);
  program.tree = *tym::optimiser()(program.tree);
  return tym::to_cpp(program);
}

}  // namespace hoist::test
