#include <doctest/doctest.h>

#include <filesystem>

#include "harness/harness.hpp"

using hoist::support::read_bytes;
using hoist::test::contains;
using hoist::test::run_hoist;

TEST_CASE("no output replaces an input, under any of its names") {
  const hoist::test::TemporaryDirectory folder;
  folder.write("base.hoist", "rule ab: a => b\n");
  folder.write("mine.hoist", "import \"base.hoist\"\nstrategy go = ab\n");
  folder.write("in.term", "a\n");
  const auto run = [&](const std::string& line) {
    return hoist::support::run_process({"sh", "-c", "\"$0\" " + line, hoist::test::command_path()},
                                       {.directory = folder.path()});
  };
  REQUIRE(run("rewrite -p mine.hoist -s go in.term --trace t.jsonl").out == "b\n");

  const std::vector<std::pair<std::string, std::string>> cases = {
      {"mine.hoist", "rewrite -p mine.hoist -s go in.term --trace "},
      {"base.hoist", "rewrite -p mine.hoist -s go in.term --trace "},
      {"in.term", "rewrite -p mine.hoist -s go in.term --trace "},
      {"in.term", "rewrite -p mine.hoist -s go - <in.term --trace "},
      {"mine.hoist", "generate mine.hoist -o "},
      {"base.hoist", "generate mine.hoist --header "},
      {"t.jsonl", "trace view t.jsonl -o "},
      {"t.jsonl", "trace export t.jsonl --format dot -o "}};
  for (const auto& [input, line] : cases) {
    const std::string before = read_bytes(folder.file(input));
    std::filesystem::create_symlink(input, folder.file("soft"));
    std::filesystem::create_hard_link(folder.file(input), folder.file("hard"));
    for (const std::string& name : {"./" + input, std::string("soft"), std::string("hard")}) {
      const std::string command = line + name;
      CAPTURE(command);
      const auto result = run(command);
      CHECK(result.status == 2);
      CHECK(contains(result.err, "would replace the source"));
      CHECK(read_bytes(folder.file(input)) == before);
    }
    for (const char* link : {"soft", "hard"}) std::filesystem::remove(folder.file(link));
  }
  CHECK(run("rewrite -p mine.hoist -s go in.term --trace t.jsonl").succeeded());
}

TEST_CASE("two outputs may share a device, but not a file") {
  const hoist::test::TemporaryDirectory folder;
  const auto twice = run_hoist({"generate", "lambda", "-o", "f", "--header", "./f"}, "", folder.path());
  CHECK(twice.status == 2);
  CHECK(contains(twice.err, "--output and --header would both write"));
  CHECK_FALSE(std::filesystem::exists(folder.file("f")));
  folder.write("mine.hoist", "rule ab: a => b\n");
  CHECK(run_hoist({"generate", "mine.hoist", "-o", "/dev/null", "--header", "/dev/null"}, "", folder.path())
            .succeeded());
}

TEST_CASE("a long label reaches Graphviz in pieces that it can read") {
  const hoist::test::TemporaryDirectory folder;
  std::string text;
  for (int letter = 0; letter < 10'000; ++letter) text += "é";
  const std::string trace = folder.file("t.jsonl");
  REQUIRE(run_hoist({"rewrite", "-p", "lambda", "-s", "id", "-", "--trace", trace}, "f(" + text + ")")
              .succeeded());
  std::string graph = run_hoist({"trace", "export", trace, "--format", "dot"}).out;
  const std::string seam = R"(\n" + ")";
  CHECK_FALSE(contains(graph, text.substr(0, 16'384)));
  for (std::size_t at = 0; (at = graph.find(seam + "é")) != std::string::npos;) graph.erase(at, seam.size());
  CHECK(contains(graph, text));
}
