// Builds oct-files, and calls them in Octave beside the same functions interpreted.
#include <doctest/doctest.h>

#include <filesystem>
#include <set>

#include "harness/harness.hpp"
#include "harness/needs.hpp"
#include "translation.hpp"

namespace {

using hoist::support::ProcessResult;
using hoist::support::read_bytes;
using hoist::test::contains;
using hoist::test::source_path;

#ifdef __SANITIZE_ADDRESS__
// The sanitizers would see nothing of what runs in Octave.
const auto needs_octave = hoist::test::needs(false, "a build without sanitizers");
#else
const auto needs_octave = hoist::test::needs(
    hoist::support::find_program("octave-cli") && hoist::support::find_program("mkoctfile"),
    "Octave and mkoctfile");
#endif

class OctaveFolder : public hoist::test::TemporaryDirectory {
 public:
  [[nodiscard]] ProcessResult octave(const std::string& code) const {
    return hoist::support::run_process({"octave-cli", "--quiet", "--no-init-file", "--no-history", "--path",
                                        source_path("tests/apps/tym/octave"), "--eval", code},
                                       {.directory = path(), .timeout_seconds = 240});
  }

  /// Makes `library.oct`.
  void build(const std::string& text, const std::string& flags) const {
    write("library.cpp", hoist::test::translate_tym(text));
    const ProcessResult built = hoist::support::run_process(
        {"mkoctfile", "library.cpp"}, {.directory = path(), .environment = {"CXXFLAGS=" + flags}});
    REQUIRE_MESSAGE(built.succeeded(), built.err);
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

std::string example_programs() {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("examples/tym")))
    paths.insert(entry.path());
  std::string text;
  for (const std::string& path : paths) text += read_bytes(path);
  return text;
}

}  // namespace

TEST_CASE("the programs that are run in Octave translate without it") {
  const std::string folder = source_path("tests/apps/tym/octave/");
  for (const std::string& text :
       {example_programs(), read_bytes(folder + "features.tym") + read_bytes(folder + "directives.tym")})
    CHECK(contains(hoist::test::translate_tym(text), "DEFUNX_DLD"));
}

TEST_CASE("the example programs give what Octave gives" * needs_octave) {
  const OctaveFolder folder;
  folder.build(example_programs(), "-O2");
  folder.compare(example_programs(), "example_calls()");
}

TEST_CASE("the paper's listings run in Octave" * needs_octave *
          hoist::test::needs(hoist::test::shared_path("papers/tym.txt"), "the data folder")) {
  const std::string paper = read_bytes(*hoist::test::shared_path("papers/tym.txt"));
  const OctaveFolder folder;
  folder.build(listing(paper, "mymult") + listing(paper, "addslice"), "-O0");
  const ProcessResult checked = folder.octave(R"(
    autoload('mymult', [pwd '/library.oct']); autoload('addslice', [pwd '/library.oct']);
    assert(mymult(magic(3)(:, 1:2), [1 2 3; 4 5 6]), int32(magic(3)(:, 1:2) * [1 2 3; 4 5 6]));
    assert(mymult([0.5 0.5], [1; 1]), int32(2));
    assert(addslice(int32(magic(3)), intmax * eye(3)(:, :)), int32([intmax 1; 3 intmax]));
    fail('mymult([1 2], [1 2])', 'incompatible dimensions');
    fail('addslice(1, 1)', 'at least 3x3');)");
  CHECK_MESSAGE(checked.succeeded(), checked.err);
}

TEST_CASE("features, operators and random loop nests give what Octave gives" * needs_octave) {
  const OctaveFolder folder;
  const std::string generated = "operator_calls('operators.tym'), nest_calls('nests.tym', 40)";
  const ProcessResult written = folder.octave("calls = [" + generated + "];");
  REQUIRE_MESSAGE(written.succeeded(), written.err);
  const std::string text = read_bytes(source_path("tests/apps/tym/octave/features.tym")) +
                           read_bytes(folder.file("operators.tym")) + read_bytes(folder.file("nests.tym"));
  folder.build(text + read_bytes(source_path("tests/apps/tym/octave/directives.tym")), "-O0");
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
