#include "hoist/planner/csv.hpp"

#include <doctest/doctest.h>

#include "harness/harness.hpp"
#include "harness/needs.hpp"
#include "hoist/support/diagnostic.hpp"
#include "problems.hpp"

namespace planner_csv_tests {

using namespace hoist::loops::planner;
using hoist::test::contains;
using hoist::test::run_hoist;

/// The table with its offsets, or `place: message`.
std::string planned(const std::string& bytes) {
  try {
    const Table table = read_csv(hoist::support::decode_source("f", bytes));
    return write_csv(table, plan(table.buffers));
  } catch (const hoist::support::InputError& error) {
    return error.diagnostics().at(0).place.to_string() + ": " + error.diagnostics().at(0).message;
  }
}

TEST_CASE("planner CSV: the ways in which a table gets saved read alike") {
  for (const char* text : {
           "id,lower,upper,size\na,0,2,8\nb,1,3,4\n",
           "\xEF\xBB\xBFid;lower;upper;size\r\na;0;2;8\r\n;;;\r\n\r\nb;1;3;4,0",
           "Size\tUpper\tID\tLower\n8\t2\ta\t0\n  \n4\t3\tb\t1\n",
           "sep=;\nBuffers of a "
           "model\n\n\"id\";\"lower\";\"upper\";\"size\";note\n\"a\";\"0\";2;8;\"x;\ny\"\n# last\n b ; 1 ; "
           "+3 ; 4.0\n",
           "id,lower,upper,size,offset,\na,0,2,8,99,\nb,1,3,4,99,\n",
       }) {
    CHECK(planned(text) == "id,lower,upper,size,offset\na,0,2,8,0\nb,1,3,4,8\n");
  }
  CHECK(planned("id;lower;upper;size;alignment\n\"x,\"\"y\"\"\";0;1;3;16") ==
        "id,lower,upper,size,alignment,offset\n\"x,\"\"y\"\"\",0,1,3,16,0\n");
  CHECK(planned("id,lower,upper,size") == "id,lower,upper,size,offset\n");
}

TEST_CASE("planner CSV: a fault is reported at its place") {
  const std::string header = "id,lower,upper,size\n";
  CHECK(planned("") == "f:1:1: there is no header");
  CHECK(planned("\nid,lower,size\n") == "f:2:1: the header has no column 'upper'");
  CHECK(planned("id,lower,upper,size,SIZE\n") == "f:1:21: there are two columns 'size'");
  CHECK(planned(header + "a,0,1") == "f:2:5: the row ends before its 'size'");
  CHECK(planned(header + "a,0,1,1,024") == "f:2:9: this value has no column in the header");
  CHECK(planned(header + "a,0,1,2.000") == "f:2:7: 'size' is not a whole number");
  CHECK(planned(header + "a,0,1,2\nb,0,1,3\nTotal,0,2,5") ==
        "f:4:1: this row looks like a sum of the others");
  CHECK(planned(header + "a,,1,2") == "f:2:3: 'lower' is empty");
  CHECK(planned(header + "a,2,1,2") == "f:2:5: 'upper' is below 'lower'");
  CHECK(planned(header + "a,0,1,-2") == "f:2:7: 'size' is negative");
  CHECK(planned(header + "a,0,1,99999999999999999999") == "f:2:7: 'size' does not fit in 64 bits");
  CHECK(planned(header + "a,0,1,9000000000000000000") == "f:2:7: the sizes add up to more than 2^60 bytes");
  CHECK(planned(header + "a,0,1,2\na,1,2,2") == "f:3:1: two buffers have this id");
  CHECK(planned(header + "\"a,0,1,2") == "f:2:1: the quote is never closed");
}

TEST_CASE("hoist plan: each outcome has its own status") {
  Table table{{}, planner_problems::cut_rectangle(1, 70, 30, 4)};
  std::string csv = "id,lower,upper,size\n";
  for (const Buffer& buffer : table.buffers) {
    csv += std::to_string(csv.size()) + "," + std::to_string(buffer.live[0].lower) + "," +
           std::to_string(buffer.live[0].upper) + "," + std::to_string(buffer.size) + "\n";
  }
  const auto fits = run_hoist({"plan", "-", "--capacity", "1048576", "--time-limit", "100"}, csv);
  CHECK(fits.status == 0);
  CHECK(fits.out.starts_with("id,lower,upper,size,offset\n"));
  const auto open = run_hoist({"plan", "-", "--capacity", "1048576", "--time-limit", "0"}, csv);
  CHECK(open.status == 3);
  CHECK(contains(open.err, "not found in time"));
  const auto refused =
      run_hoist({"plan", "-", "--capacity", "11"}, "id,lower,upper,size\na,0,2,8\nb,1,3,4\nc,5,6,1\n");
  CHECK(refused.status == 1);
  CHECK(refused.out.empty());
  CHECK(refused.err == "does not fit in 11 bytes: 12 are live at time 1, in a, b\n");
  CHECK(run_hoist({"plan", "-"}, "nonsense").status == 2);
}

TEST_CASE("planner: MiniMalloc's hard problems fit, also mirrored and shuffled" *
          hoist::test::needs(hoist::test::shared_path("buffers"), "the data folder")) {
  for (const std::string name : {"A", "C", "D", "F", "H", "I", "K"}) {
    CAPTURE(name);
    const auto given =
        read_csv(hoist::support::read_source(*hoist::test::shared_path("buffers/" + name + ".csv"))).buffers;
    const auto buffers = planner_problems::shuffled(planner_problems::mirrored(given), 1);
    const Layout layout = plan(buffers, {.capacity = 1 << 20, .step_limit = 2'000'000});
    CHECK(layout.outcome == Outcome::fits);
    CHECK(planner_problems::is_valid(buffers, layout.offsets, 1 << 20));
  }
}

}  // namespace planner_csv_tests
