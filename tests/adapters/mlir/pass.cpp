#include <doctest/doctest.h>
#include <mlir-c/RegisterEverything.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>

#include <hoist/graph/pass.hpp>
#include <hoist/graph/rule.hpp>
#include <hoist/mlir/graph.hpp>
#include <hoist/pack/library.hpp>

#include "harness/harness.hpp"

TEST_CASE("the pass runs on each function of a user's pipeline, and reports a rule that is ill-typed") {
  mlir::DialectRegistry dialects;
  mlirRegisterAllDialects({&dialects});
  mlir::MLIRContext context(dialects);
  std::string text;
  for (int i = 0; i < 20; ++i)
    text += "func.func @f" + std::to_string(i) +
            "(%x: i32) -> i32 {\n%y = arith.maxsi %x, %x : i32\nreturn %y : i32\n}\n";
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
  std::string errors;
  const mlir::ScopedDiagnosticHandler handler(
      &context, [&](mlir::Diagnostic& diagnostic) { errors += diagnostic.str(); });

  hoist::pack::Library library(hoist::graph::registry());
  library.load_text(
      "p",
      "rule good: `arith.maxsi`(?x, ?x) => `math.absi`(?x)\nrule bad: `math.absi`(?x) => `math.absf`(?x)");
  const auto run = [&](const char* strategy) {
    mlir::PassManager passes(&context);
    passes.nest("func.func").addPass(hoist::graph::create_mlir_pass(hoist::graph::Pass(library, strategy)));
    return passes.run(*module).succeeded();
  };
  CHECK(run("greedy(good)"));
  CHECK(!run("greedy(bad)"));
  CHECK(hoist::test::contains(errors, "the rule 'bad' would make the graph ill-formed: 'math.absf' op"));
  int made = 0;
  module->walk([&](mlir::Operation* op) { made += op->getName().getStringRef() == "math.absi" ? 1 : 0; });
  CHECK(made == 20);
}
