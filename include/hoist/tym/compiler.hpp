#pragma once

/// \file
/// Compiles typed Matlab to the source of an Octave oct-file. `tym::Program` has an example.

#include <atomic>
#include <set>
#include <string>
#include <vector>

#include <hoist/core/strategy.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/support/process.hpp>
#include <hoist/tym/tree.hpp>

namespace hoist::tym {

/// Which functions Octave can call.
enum class Export {
  main_function,  ///< only the main function
  all_functions,  ///< every function of the file
};

/// A file of typed Matlab that has been parsed and checked.
///
/// \snippet reference/tools.cpp tym
struct Program {
  /// Its text.
  support::SourcePtr source;
  /// The main function: the one that is named like the file, or else the first.
  std::string name;
  /// The names of the functions that Octave can call.
  std::set<std::string> exported;
  /// Its typed tree, which strategies rewrite.
  Tree tree;
  /// What is doubtful in it, but no error.
  std::vector<support::Diagnostic> warnings;
};

/// Parses a file and checks its types. Throws `support::InputError` at the first mistake.
[[nodiscard]] Program read_program(const support::SourcePtr& source, Export exports = Export::main_function);

/// The strategy that optimises a program. It never fails, and changes no result. Apply it once, to the tree
/// that `read_program` gave.
[[nodiscard]] Strategy<Tree> optimiser();

/// One self-contained file for `mkoctfile`.
[[nodiscard]] std::string to_cpp(const Program& program);

/// Runs `mkoctfile`, and writes `path` only if it succeeds. Throws `support::InputError` if it is missing.
support::ProcessResult build_oct_file(const std::string& cpp, const std::string& path,
                                      const std::atomic<bool>* cancel = nullptr);

}  // namespace hoist::tym
