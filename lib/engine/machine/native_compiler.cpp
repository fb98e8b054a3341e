#include <dlfcn.h>

#include <filesystem>

#include "hoist/machine/detail/generator.hpp"
#include "hoist/machine/native.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/support/files.hpp"
#include "hoist/support/process.hpp"
#include "hoist/support/sha256.hpp"
#include "hoist/support/system.hpp"

namespace hoist::pack {
namespace {

std::string default_cache_directory() {
  const std::string chosen = support::environment_value("HOIST_CACHE");
  return chosen.empty() ? support::user_folder("XDG_CACHE_HOME", ".cache") : chosen;
}

/// The libraries stay loaded: strategies that use them may be anywhere.
const void* open_module(const std::string& path) {
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* symbol = library == nullptr ? nullptr : dlsym(library, "hoist_module");
  return symbol == nullptr ? nullptr : *static_cast<const void* const*>(symbol);
}

class SystemCompiler final : public NativeCode {
 public:
  explicit SystemCompiler(CompilerOptions options) : options_(std::move(options)) {
    if (options_.compiler.empty()) options_.compiler = support::environment_value("HOIST_CXX");
    if (options_.cache_directory.empty()) options_.cache_directory = default_cache_directory();
  }

  const void* load(const std::string& definitions) override {
    const std::string source = std::string(engine::native_interface_text()) + definitions +
                               "extern \"C\" const Module* const hoist_module = &module;\n";
    const std::string cached =
        options_.cache_directory + '/' + support::sha256(options_.compiler + '\n' + source) + ".so";
    const bool has_cache = !options_.cache_directory.empty();
    if (const void* module = has_cache && is_intact(cached) ? open_module(cached) : nullptr) return module;

    const support::TemporaryDirectory scratch;
    const std::string built = build(scratch, source);
    // A cache that cannot be written costs time only; a temporary folder may forbid running code.
    const void* module = has_cache && store(built, cached) ? open_module(cached) : nullptr;
    if (module == nullptr) module = open_module(built);
    if (module == nullptr) {
      const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe): its state is per thread
      throw support::InputError(std::string("cannot load the compiled rules: ") +
                                (reason != nullptr ? reason : built));
    }
    return module;
  }

 private:
  static constexpr std::size_t digest_length = 64;

  /// A cached library ends in its own digest: the loader would crash on one that is cut short.
  static bool is_intact(const std::string& path) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
    try {
      const std::string bytes = support::read_bytes(path);
      return bytes.size() > digest_length && bytes.ends_with(support::sha256(std::string_view(bytes).substr(
                                                 0, bytes.size() - digest_length)));
    } catch (const support::InputError&) {
      return false;
    }
  }

  [[nodiscard]] bool store(const std::string& built, const std::string& cached) const {
    std::error_code error;
    std::filesystem::create_directories(options_.cache_directory, error);
    std::filesystem::remove(cached, error);  // a damaged one has been read, which makes it an input
    try {
      const std::string bytes = support::read_bytes(built);
      support::write_file_whole(cached, bytes + support::sha256(bytes));
      return true;
    } catch (const support::InputError&) {
      return false;
    }
  }

  /// The program, and any arguments that were given with it.
  [[nodiscard]] std::vector<std::string> find_compiler() const {
    std::vector<std::string> words = support::command_words(options_.compiler);
    if (!words.empty() && support::find_program(words.front())) return words;
    for (const char* candidate : {"c++", "g++", "clang++"}) {
      if (words.empty() && support::find_program(candidate)) return {candidate};
    }
    const std::string tried = options_.compiler.empty() ? "none of c++, g++ and clang++ is on the PATH"
                                                        : "'" + options_.compiler + "' was not found";
    throw support::InputError({}, "native rules need a C++ compiler, and " + tried,
                              "install one, name it in HOIST_CXX, or leave out --native");
  }

  [[nodiscard]] std::string build(const support::TemporaryDirectory& scratch,
                                  const std::string& source) const {
    std::vector<std::string> command = find_compiler();
    std::string library = scratch.file("rules.so");
    // The higher level would take minutes over thousands of rules. Tail calls must be jumps at either.
    constexpr std::size_t longest_fully_optimised = std::size_t{768} << 10U;
    command.insert(command.end(), {"-std=c++17", source.size() > longest_fully_optimised ? "-O1" : "-O2",
                                   "-foptimize-sibling-calls", "-fno-tree-vectorize", "-w", "-shared",
                                   "-fPIC", "-o", library, scratch.write("rules.cpp", source)});
    // A few comparisons run faster than a jump through a table, and rules faster with endings of their own.
    // Clang ignores both.
    command.insert(command.end(), {"--param=case-values-threshold=9", "--param=max-crossjump-edges=0"});
    const support::ProcessResult result = support::run_process(command);
    if (!result.succeeded())
      throw support::InputError(command.front() + " could not build the rules:\n" + result.err);
    return library;
  }

  CompilerOptions options_;
};

}  // namespace

std::shared_ptr<NativeCode> compile_natively(CompilerOptions options) {
  return std::make_shared<SystemCompiler>(std::move(options));
}

}  // namespace hoist::pack
