#include <hoist/loops/planner.hpp>
#include <hoist/loops/planner_csv.hpp>

std::string use(const hoist::support::SourcePtr& source) {
  namespace planner = hoist::loops::planner;
  const planner::Table table = planner::read_csv(source);
  return planner::write_csv(table, planner::plan(table.buffers));
}
