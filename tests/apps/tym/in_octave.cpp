// Builds oct-files, and calls them in Octave beside the same functions interpreted.
#include <doctest/doctest.h>

#include <filesystem>
#include <set>

#include "harness/harness.hpp"
#include "translation.hpp"

namespace {

using hoist::support::ProcessResult;
using hoist::support::read_bytes;
using hoist::test::contains;
using hoist::test::source_path;

class OctaveFolder : public hoist::test::TemporaryDirectory {
 public:
  static bool is_available() {
    const bool found =
        hoist::support::find_program("octave-cli") && hoist::support::find_program("mkoctfile");
    if (!found) MESSAGE("skipped: Octave or mkoctfile is not installed");
    return found;
  }

  [[nodiscard]] ProcessResult octave(const std::string& code) const {
    return hoist::support::run_process({"octave-cli", "--quiet", "--no-init-file", "--no-history", "--path",
                                        source_path("tests/apps/tym/octave"), "--eval", code},
                                       {.directory = path(), .timeout_seconds = 240});
  }

  /// Makes `library.oct`. Sanitizers would see nothing of that, so under them it only translates.
  [[nodiscard]] bool build(const std::string& text, [[maybe_unused]] const std::string& flags) const {
    write("library.cpp", hoist::test::translate_tym(text));
#ifdef __SANITIZE_ADDRESS__
    return false;
#else
    const ProcessResult built = hoist::support::run_process(
        {"mkoctfile", "library.cpp"}, {.directory = path(), .environment = {"CXXFLAGS=" + flags}});
    REQUIRE_MESSAGE(built.succeeded(), built.err);
    return true;
#endif
  }

  void compare(const std::string& text, const std::string& calls) const {
    write("library.tym", text);
    const ProcessResult compared = octave("compare_with_interpreter(pwd, 'library', " + calls + ")");
    CHECK_MESSAGE(compared.out.ends_with(" calls, 0 differences\n"), compared.out, compared.err);
  }
};

/// The listing whose opening comment names `name`.
std::string listing(const std::string& paper, const std::string& name) {
  const std::size_t inside = paper.find("% File: " + name);
  REQUIRE(inside != std::string::npos);
  const std::size_t start = paper.rfind("```", inside) + 3;
  return paper.substr(start, paper.find("```", inside) - start) + "$ 'one_based_arrays'\n";
}

}  // namespace

TEST_CASE("the example programs give what Octave gives") {
  if (!OctaveFolder::is_available()) return;
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("examples/tym")))
    paths.insert(entry.path());
  std::string text;
  for (const std::string& path : paths) text += read_bytes(path);

  const std::optional<std::string> paper = hoist::test::shared_path("papers/tym.txt");
  if (!paper) MESSAGE("the paper's listings are skipped: the data folder is absent");
  const std::string listings =
      paper ? listing(read_bytes(*paper), "mymult") + listing(read_bytes(*paper), "addslice") : "";
  const OctaveFolder folder;
  if (!folder.build(text + listings, "-O2")) return;
  folder.compare(text, "example_calls()");
  if (!paper) return;
  const ProcessResult checked = folder.octave(R"(
    autoload('mymult', [pwd '/library.oct']); autoload('addslice', [pwd '/library.oct']);
    assert(mymult(magic(3)(:, 1:2), [1 2 3; 4 5 6]), int32(magic(3)(:, 1:2) * [1 2 3; 4 5 6]));
    assert(mymult([0.5 0.5], [1; 1]), int32(2));
    assert(addslice(int32(magic(3)), intmax * eye(3)(:, :)), int32([intmax 1; 3 intmax]));
    fail('mymult([1 2], [1 2])', 'incompatible dimensions');
    fail('addslice(1, 1)', 'at least 3x3');)");
  CHECK_MESSAGE(checked.succeeded(), checked.err);
}

TEST_CASE("features, operators and random loop nests give what Octave gives") {
  if (!OctaveFolder::is_available()) return;
  const OctaveFolder folder;
  const std::string generated = "operator_calls('operators.tym'), nest_calls('nests.tym', 40)";
  const ProcessResult written = folder.octave("calls = [" + generated + "];");
  REQUIRE_MESSAGE(written.succeeded(), written.err);
  const std::string text = read_bytes(source_path("tests/apps/tym/octave/features.tym")) +
                           read_bytes(folder.file("operators.tym")) + read_bytes(folder.file("nests.tym"));
  if (!folder.build(text + read_bytes(source_path("tests/apps/tym/octave/directives.tym")), "-O0")) return;
  folder.compare(text, "[feature_calls(), " + generated + "]");

  const ProcessResult checked = folder.octave("check_declarations([pwd '/library.oct'])");
  CHECK_MESSAGE(checked.out == "declarations hold\n", checked.err);

  for (const std::string kind : {"1", "2"}) {
    const ProcessResult interrupted = folder.octave(R"(
      autoload('spin', [pwd '/library.oct']); spin(0);
      system(sprintf('sleep 0.3; kill -INT %d', getpid()), false, 'async');
      unwind_protect, spin()" + kind + R"(); disp('finished'); unwind_protect_cleanup, disp('left'); end)");
    CHECK_FALSE(interrupted.stopped);
    CHECK(interrupted.out == "left\n");
  }
}

TEST_CASE("the C++ compiler's messages point at the source") {
  const std::string cpp = hoist::test::translate_tym("function f(real x)\n\n  y = 1;\n\n\n  x = y;\nend\n");
  CHECK(contains(cpp, "#line 1 \"f.tym\"\n"));
  CHECK(contains(cpp, "#line 6\n  v_x = v_y;\n"));
}
