#include <filesystem>

#include <hoist/support/files.hpp>
#include <hoist/tym/compiler.hpp>

#include "check/check.hpp"
#include "emit/emit.hpp"

namespace hoist::tym {

Program read_program(const support::SourcePtr& source, Export exports) {
  Program program;
  program.source = source;
  const std::vector<syntax::Function> functions = syntax::parse(source, program.warnings);
  const std::string stem = std::filesystem::path(source->name).stem().string();
  program.name = functions.front().name;
  for (const syntax::Function& function : functions) {
    if (function.name == stem) program.name = stem;
    if (exports == Export::all_functions) program.exported.insert(function.name);
  }
  program.exported.insert(program.name);
  program.tree = check(functions, program.exported, program.warnings);
  return program;
}

std::string to_cpp(const Program& program) {
  return emit(program.tree, program.exported, program.source->name);
}

support::ProcessResult build_oct_file(const std::string& cpp, const std::string& path,
                                      const std::atomic<bool>* cancel) {
  if (!support::find_program("mkoctfile")) {
    throw support::InputError({}, "mkoctfile is not on the PATH",
                              "install it: on Debian, the package is octave-dev");
  }
  // mkoctfile hands its arguments to a shell, so it never sees a name of the user's.
  const support::TemporaryDirectory folder;
  folder.write("function.cpp", cpp);
  support::ProcessResult result =
      support::run_process({"mkoctfile", "function.cpp"},
                           {.directory = folder.path(), .environment = {"TMPDIR=."}, .cancel = cancel});
  if (result.succeeded()) support::write_file_whole(path, support::read_bytes(folder.file("function.oct")));
  return result;
}

}  // namespace hoist::tym
