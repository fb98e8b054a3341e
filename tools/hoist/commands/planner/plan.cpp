#include <algorithm>
#include <cstdio>

#include <hoist/planner/csv.hpp>
#include <hoist/support/diagnostic.hpp>

#include "common/command.hpp"
#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

namespace planner = loops::planner;

struct PlanArguments {
  std::string file;
  std::string output = "-";
  std::optional<std::uint64_t> capacity;
  std::optional<double> seconds;
};

std::string plan_refusal(const planner::Table& table, const planner::Layout& layout, std::int64_t capacity) {
  const planner::Peak peak = planner::peak(table.buffers);
  if (peak.bytes <= capacity)
    return "the search proved that no layout does; the best found takes " + std::to_string(layout.bytes);
  constexpr std::size_t most_named = 100;
  std::string text = std::to_string(peak.bytes) + " are live at time " + std::to_string(peak.time) + ", in";
  for (std::size_t index = 0; index < std::min(peak.buffers.size(), most_named); ++index) {
    text += (index == 0 ? " " : ", ") + table.ids[peak.buffers[index]];
  }
  return peak.buffers.size() > most_named
             ? text + " and " + std::to_string(peak.buffers.size() - most_named) + " more"
             : text;
}

int run_plan(const PlanArguments& arguments) {
  // With a capacity nothing less than an answer will do; without, any moment has a layout to give.
  const double seconds = arguments.seconds.value_or(arguments.capacity ? 10 : 2);
  if (seconds < 0) throw support::InputError("--time-limit cannot be negative");
  planner::Options options{std::nullopt, seconds == 0 ? 0 : planner::no_step_limit,
                           std::chrono::duration<double>(seconds)};
  if (arguments.capacity)
    options.capacity = static_cast<std::int64_t>(std::min<std::uint64_t>(*arguments.capacity, INT64_MAX));
  const planner::Table table = planner::read_csv(support::read_source(arguments.file));
  const planner::Layout layout =
      with_progress("searching for a layout", [&] { return planner::plan(table.buffers, options); });

  const std::string bytes = std::to_string(layout.bytes);
  const std::string bound = "lower bound " + std::to_string(layout.lower_bound);
  std::string summary =
      bytes + " bytes, " + (layout.bytes == layout.lower_bound ? "the tightest layout" : bound);
  int status = exit_done;
  if (layout.outcome == planner::Outcome::fits) {
    write_output(arguments.output, write_csv(table, layout));
  } else if (layout.outcome == planner::Outcome::does_not_fit) {
    summary = "does not fit in " + std::to_string(*options.capacity) +
              " bytes: " + plan_refusal(table, layout, *options.capacity);
    status = exit_failed;
  } else {
    summary = "not found in time: the best layout takes " + bytes + " bytes, " + bound +
              "; try a longer --time-limit";
    status = exit_limit;
  }
  std::fprintf(stderr, "%s\n", summary.c_str());
  return status;
}

}  // namespace

void add_planner_plan(Commands& commands) {
  Command& command = commands.add("plan", "Place buffers with known lifetimes in one arena",
                                  "hoist plan buffers.csv --capacity 1048576");
  auto& arguments = command.state<PlanArguments>();
  command.positional("FILE", arguments.file, "A CSV file with the columns id, lower, upper and size, or -")
      .required();
  command
      .option("--capacity", arguments.capacity,
              "Stop at the first layout within N bytes; by default, look for the smallest")
      .value_name("N");
  command
      .option("--time-limit", arguments.seconds,
              "For the exact search: 10 with --capacity, else 2; 0 leaves the heuristic alone")
      .value_name("SECONDS");
  command.option("-o,--output", arguments.output, "Write the table here, not to standard output")
      .value_name("F.csv");
  command.run([&arguments] { return run_plan(arguments); });
}

}  // namespace hoist::cli
