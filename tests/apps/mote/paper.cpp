#include <cmath>
#include <cstdlib>
#include <sstream>

#include "applications.hpp"
#include "harness/needs.hpp"

namespace mote_tests {

/// The paper's listings in order. Those with line numbers have lost their indentation, which is put back.
std::vector<std::string> paper_listings(const std::string& path) {
  std::vector<std::string> listings;
  std::istringstream text(hoist::support::read_source(path)->text);
  bool in_listing = false;
  bool in_function = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      in_listing = !in_listing;
      in_function = false;
      if (in_listing) listings.emplace_back();
    } else if (in_listing) {
      if (!line.empty() && line[0] >= '0' && line[0] <= '9') {
        line.erase(0, line.find('.') + 2);
        if (in_function && !line.starts_with("def ")) line.insert(0, "    ");
        in_function |= line.starts_with("def ");
      }
      listings.back() += line + "\n";
    }
  }
  return listings;
}

std::vector<std::string> last_words_of_lines(const std::string& output) {
  std::vector<std::string> words;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);)
    words.push_back(line.substr(line.find_last_of(" _") + 1));
  return words;
}

TEST_CASE("mote: the paper's figures run, and share as it says" *
          hoist::test::needs(hoist::test::shared_path("papers/motepy.txt"), "the data folder")) {
  const std::vector<std::string> listings = paper_listings(*hoist::test::shared_path("papers/motepy.txt"));
  REQUIRE(listings.size() == 7);

  const auto words = last_words_of_lines(
      run({{"pipeline.py", listings[0]}, {"datasource.py", listings[1]}, {"model.py", listings[2]}}, 2));
  REQUIRE(words.size() == 6);
  std::srand(1);
  const auto draw = [] { return static_cast<double>(std::rand()) / RAND_MAX; };
  std::vector<double> combined(60);
  for (int column = 0; column < 30; ++column) {
    std::vector<double> first_layer;
    double second_layer = 0;
    for (int row = 0; row < 60; ++row) {
      first_layer.push_back(draw());
      second_layer = draw();
    }
    for (std::size_t row = 0; row < 60; ++row) combined[row] += first_layer[row] * second_layer;
  }
  for (const std::size_t line : {2, 5}) {
    double expected = 0;
    for (const double weight : combined) expected += weight * draw();
    CHECK(std::stod(words[line]) == doctest::Approx(expected).epsilon(1e-5));
  }

  Sources stages = {{"pipeline.py", listings[3]}, {"stage1.py", listings[4]}, {"stage2.py", listings[5]}};
  const auto shared = last_words_of_lines(run(stages));
  CHECK(shared == std::vector<std::string>(3, shared.at(0)));
  CHECK(compile(stages).memory.bytes == 240);

  stages["stage1.py"] = listings[6];
  const auto apart = last_words_of_lines(run(stages));
  CHECK(std::abs(std::stoll(apart.at(0)) - std::stoll(apart.at(1))) == 240);
  CHECK(apart.at(1) == apart.at(2));
  CHECK(compile(stages).memory.bytes == 480);
}

}  // namespace mote_tests
