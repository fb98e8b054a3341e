#include "hoist/graph/pass.hpp"

#include <mlir/Pass/Pass.h>

#include "hoist/mlir/graph.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::graph {
namespace {

class MlirPass final : public mlir::PassWrapper<MlirPass, mlir::OperationPass<>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MlirPass)

  MlirPass(graph::Pass pass, std::uint64_t fuel) : pass_(std::move(pass)), fuel_(fuel) {}

  [[nodiscard]] llvm::StringRef getArgument() const override { return "hoist"; }
  [[nodiscard]] llvm::StringRef getDescription() const override {
    return "Applies a strategy from hoist's packs";
  }

  /// Passes run on several threads, which may not load a dialect.
  mlir::LogicalResult initialize(mlir::MLIRContext* context) override {
    context->getOrLoadDialect("arith");
    for (const term::Symbol operation : pass_.operations())
      context->getOrLoadDialect(llvm::StringRef(operation.name()).split('.').first);
    return mlir::success();
  }

  void runOnOperation() override {
    std::string error;
    try {
      const RewriteResult<Change> result = pass_.run(*getOperation(), {.fuel = fuel_});
      if (result.stopped()) error = result.stop().message();
      if (!result.stopped() && !result.changed()) markAllAnalysesPreserved();
    } catch (const support::InputError& problem) {
      error = problem.what();
    }
    if (error.empty()) return;
    mlir::emitError(getOperation()->getLoc(), error);
    signalPassFailure();
  }

 private:
  graph::Pass pass_;
  std::uint64_t fuel_;
};

}  // namespace

std::unique_ptr<mlir::Pass> create_mlir_pass(const Pass& pass, std::uint64_t fuel) {
  return std::make_unique<MlirPass>(pass, fuel);
}

}  // namespace hoist::graph
