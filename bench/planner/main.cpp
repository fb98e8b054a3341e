// Fits hard placement problems into 1 MiB, against the usual method: largest first, at the lowest free
// offset. Usage: bench_planner [FOLDER [GENERATED]]. Fails if a layout is wrong, or if a problem of FOLDER
// does not fit.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <set>
#include <string>

#include <hoist/planner/csv.hpp>

#include "problems.hpp"

namespace {

namespace planner = hoist::loops::planner;
using namespace planner_problems;

constexpr std::chrono::seconds time_limit(10);
constexpr std::uint64_t variants = 20;

std::int64_t largest_first_bytes(Buffers buffers) {
  std::ranges::sort(buffers, std::greater<>(), &Buffer::size);
  std::multiset<std::pair<std::int64_t, std::size_t>> placed;
  std::int64_t bytes = 0;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    std::int64_t offset = 0;
    for (const auto& [start, other] : placed) {
      if (!live_together(buffers[index], buffers[other])) continue;
      if (offset + buffers[index].size <= start) break;
      offset = std::max(offset, start + buffers[other].size);
    }
    placed.emplace(offset, index);
    bytes = std::max(bytes, offset + buffers[index].size);
  }
  return bytes;
}

/// Prints one row for a family of problems. Returns whether all of them fit.
bool measure(const std::string& name, const std::vector<Buffers>& problems) {
  std::vector<double> times;
  std::vector<double> ratios;
  std::size_t fitted = 0;
  for (const Buffers& buffers : problems) {
    const auto start = std::chrono::steady_clock::now();
    const planner::Layout layout = planner::plan(buffers, {cut_capacity, planner::no_step_limit, time_limit});
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    if (!is_valid(buffers, layout.offsets, layout.bytes) ||
        layout.outcome == planner::Outcome::does_not_fit) {
      throw std::runtime_error(name + ": the result is wrong");
    }
    fitted += layout.bytes <= cut_capacity ? 1 : 0;
    ratios.push_back(static_cast<double>(largest_first_bytes(buffers)) / static_cast<double>(layout.bytes));
  }
  const double first = times.front();
  std::ranges::sort(times);
  std::ranges::sort(ratios);
  std::printf("%-24s %7zu %4zu/%-3zu %9.1f %9.1f %9.1f %14.2f\n", name.c_str(), problems.front().size(),
              fitted, problems.size(), first, times[times.size() / 2], times.back(),
              ratios[ratios.size() / 2]);
  std::fflush(stdout);
  return fitted == problems.size();
}

/// Each file as it is, then shuffled, and every other time mirrored.
bool measure_folder(const std::string& folder) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".csv") files.insert(entry.path());
  }
  bool all_fit = !files.empty();
  for (const std::filesystem::path& file : files) {
    std::vector<Buffers> problems = {planner::read_csv(hoist::support::read_source(file.string())).buffers};
    for (std::uint64_t seed = 1; seed < variants; ++seed)
      problems.push_back(shuffled(mirrored(problems.back()), seed));
    all_fit &= measure(file.filename().string(), problems);
  }
  return all_fit;
}

void measure_generated(std::uint64_t count) {
  for (const int pinwheels : {0, 30}) {
    for (const int dropped : {0, 4, 10}) {
      std::vector<Buffers> problems;
      for (std::uint64_t seed = 0; seed < count; ++seed)
        problems.push_back(cut_rectangle(seed, 300, pinwheels, dropped));
      measure(std::string(pinwheels == 0 ? "straight" : "pinwheels") + ", " + std::to_string(dropped) +
                  "% dropped",
              problems);
    }
  }
}

}  // namespace

int main(int count, char** arguments) try {
  std::printf("%-24s %7s %8s %9s %9s %9s %14s\n", "problem", "buffers", "fit", "first ms", "median ms",
              "worst ms", "greedy / hoist");
  const bool all_fit = count < 2 || measure_folder(arguments[1]);
  if (const std::uint64_t generated = count < 3 ? 10 : std::stoull(arguments[2]); generated > 0)
    measure_generated(generated);
  return all_fit ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
