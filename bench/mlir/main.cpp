// bench_mlir [OPERATIONS FUNCTION_SIZE [CONTESTANT]]
// Times the same rewrites of MLIR modules as a pack, in PDL and in C++, and checks that the results are the
// same.

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

#include <chrono>
#include <cstdio>
#include <stdexcept>

#include <hoist/graph/pass.hpp>
#include <hoist/graph/rule.hpp>
#include <hoist/mlir/graph.hpp>
#include <hoist/pack/library.hpp>

#include "peers.hpp"
#include "workload.hpp"

namespace {

struct Entry {
  std::string name;
  bench::Contestant rewrite;
  double seconds = 0;
};

bench::Contestant pack_of(const hoist::pack::Library& library) {
  return [pass = hoist::graph::Pass(library, "greedy(rules)")](mlir::Operation& module) {
    return pass.run(module).succeeded();
  };
}

/// Each takes its turn on a fresh copy, three times, and keeps its best time.
void compare(mlir::MLIRContext& context, std::vector<Entry> entries, std::size_t operations,
             std::size_t function_size) {
  const auto input =
      mlir::parseSourceString<mlir::ModuleOp>(bench::random_module(operations, function_size), &context);
  if (!input) throw std::runtime_error("the workload does not parse");
  std::optional<bench::Digest> expected;
  // Freed only at the end, so that no contestant gets a heap that another has scattered.
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> copies;
  const int rounds = entries.size() == 1 ? 1 : 3;
  for (std::size_t i = 0; i < static_cast<std::size_t>(rounds) * entries.size(); ++i)
    copies.emplace_back(input.get().clone());
  for (std::size_t turn = 0; turn < copies.size(); ++turn) {
    Entry& entry = entries[turn % entries.size()];
    mlir::Operation& module = *copies[turn]->getOperation();
    const auto start = std::chrono::steady_clock::now();
    const bool has_ended = entry.rewrite(module);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    entry.seconds = turn < entries.size() ? seconds : std::min(entry.seconds, seconds);
    if (turn >= entries.size()) continue;
    const bench::Digest digest = bench::digest_of(module);
    if (!has_ended || mlir::verify(&module).failed() || digest != expected.value_or(digest))
      throw std::runtime_error(entry.name + " gives another result");
    expected = digest;
  }
  std::printf("%zu operations in functions of %zu; %zu remain, beside constants\n", operations, function_size,
              expected.value_or(bench::Digest()).operations);
  for (const Entry& entry : entries) {
    std::printf("  %-10s %8.1f ms %6.0f ns an operation %6.2f times the time of %s\n", entry.name.c_str(),
                entry.seconds * 1e3, entry.seconds * 1e9 / static_cast<double>(operations),
                entry.seconds / entries.front().seconds, entries.front().name.c_str());
  }
}

}  // namespace

int main(int count, char** arguments) try {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  bench::load_dialects(context);
  hoist::pack::Library library(hoist::graph::registry());
  library.load(HOIST_BENCH_FOLDER "/rules.hoist");
  std::vector<Entry> entries{{"C++", bench::cpp_patterns(context)},
                             {"PDL", bench::pdl_patterns(context, HOIST_BENCH_FOLDER "/rules.pdl.mlir")},
                             {"pack", pack_of(library)}};
  if (count > 3) std::erase_if(entries, [&](const Entry& entry) { return entry.name != arguments[3]; });
  if (count == 2 || entries.empty())
    throw std::runtime_error("usage: bench_mlir [OPERATIONS FUNCTION_SIZE [C++|PDL|pack]]");
  if (count > 2) {
    compare(context, entries, std::stoul(arguments[1]), std::max(std::stoul(arguments[2]), 100UL));
    return 0;
  }
  for (const std::size_t operations : {100'000UL, 1'000'000UL}) {
    compare(context, entries, operations, 1000);
    compare(context, entries, operations, operations);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
