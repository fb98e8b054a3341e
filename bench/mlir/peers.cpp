#include "peers.hpp"

#include <mlir-c/RegisterEverything.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <stdexcept>

namespace bench {
namespace {

namespace arith = mlir::arith;
using llvm::APInt;
using mlir::PatternRewriter;

std::optional<APInt> constant_of(mlir::Value value) {
  auto op = value.getDefiningOp<arith::ConstantOp>();
  const auto number = op ? llvm::dyn_cast<mlir::IntegerAttr>(op.getValue()) : nullptr;
  return number ? std::optional(number.getValue()) : std::nullopt;
}

template <class Op>
mlir::LogicalResult replace_with(PatternRewriter& rewriter, mlir::Operation* root, mlir::Value left,
                                 const APInt& right) {
  auto constant =
      rewriter.create<arith::ConstantOp>(root->getLoc(), mlir::IntegerAttr::get(left.getType(), right));
  rewriter.replaceOpWithNewOp<Op>(root, left, constant);
  return mlir::success();
}

template <class Op, class Combine>
mlir::LogicalResult merge_constants(Op op, PatternRewriter& rewriter) {
  auto inner = op.getLhs().template getDefiningOp<Op>();
  const auto second = inner ? constant_of(op.getRhs()) : std::nullopt;
  const auto first = second ? constant_of(inner.getRhs()) : std::nullopt;
  if (!first || !second) return mlir::failure();
  return replace_with<Op>(rewriter, op, inner.getLhs(), Combine()(*first, *second));
}

template <class Op, class Shift>
mlir::LogicalResult to_shift(Op op, PatternRewriter& rewriter) {
  const auto factor = constant_of(op.getRhs());
  if (!factor || !factor->isPowerOf2()) return mlir::failure();
  return replace_with<Shift>(rewriter, op, op.getLhs(), APInt(factor->getBitWidth(), factor->logBase2()));
}

mlir::LogicalResult add_negation(arith::AddIOp op, PatternRewriter& rewriter) {
  auto inner = op.getRhs().getDefiningOp<arith::SubIOp>();
  const auto from = inner ? constant_of(inner.getLhs()) : std::nullopt;
  if (!from || !from->isZero()) return mlir::failure();
  rewriter.replaceOpWithNewOp<arith::SubIOp>(op, op.getLhs(), inner.getRhs());
  return mlir::success();
}

mlir::LogicalResult factor(arith::AddIOp op, PatternRewriter& rewriter) {
  auto left = op.getLhs().getDefiningOp<arith::MulIOp>();
  auto right = op.getRhs().getDefiningOp<arith::MulIOp>();
  if (!left || !right || left.getLhs() != right.getLhs() || !left->hasOneUse() || !right->hasOneUse())
    return mlir::failure();
  auto sum = rewriter.create<arith::AddIOp>(op.getLoc(), left.getRhs(), right.getRhs());
  rewriter.replaceOpWithNewOp<arith::MulIOp>(op, left.getLhs(), sum);
  return mlir::success();
}

mlir::LogicalResult sub_constant(arith::SubIOp op, PatternRewriter& rewriter) {
  const auto amount = constant_of(op.getRhs());
  return amount ? replace_with<arith::AddIOp>(rewriter, op, op.getLhs(), -*amount) : mlir::failure();
}

mlir::LogicalResult absorb(arith::AndIOp op, PatternRewriter& rewriter) {
  auto inner = op.getRhs().getDefiningOp<arith::OrIOp>();
  if (!inner || inner.getLhs() != op.getLhs()) return mlir::failure();
  rewriter.replaceOp(op, op.getLhs());
  return mlir::success();
}

/// Its quickest setting here: definitions first, and no simplification of regions.
Contestant greedy_driver(mlir::RewritePatternSet patterns) {
  return [frozen = mlir::FrozenRewritePatternSet(std::move(patterns))](mlir::Operation& module) {
    mlir::GreedyRewriteConfig config;
    config.useTopDownTraversal = true;
    config.enableRegionSimplification = mlir::GreedySimplifyRegionLevel::Disabled;
    return mlir::applyPatternsAndFoldGreedily(&module, frozen, config).succeeded();
  };
}

APInt number_of(mlir::Attribute attribute) { return llvm::cast<mlir::IntegerAttr>(attribute).getValue(); }

mlir::Attribute like(mlir::Attribute example, const APInt& number) {
  return mlir::IntegerAttr::get(llvm::cast<mlir::IntegerAttr>(example).getType(), number);
}

}  // namespace

void load_dialects(mlir::MLIRContext& context) {
  mlir::DialectRegistry dialects;
  mlirRegisterAllDialects({&dialects});
  context.appendDialectRegistry(dialects);
  for (const char* name : {"arith", "func", "pdl", "pdl_interp"}) context.getOrLoadDialect(name);
}

Contestant cpp_patterns(mlir::MLIRContext& context) {
  mlir::RewritePatternSet patterns(&context);
  patterns.add(merge_constants<arith::AddIOp, std::plus<>>)
      .add(add_negation)
      .add(factor)
      .add(sub_constant)
      .add(to_shift<arith::MulIOp, arith::ShLIOp>)
      .add(to_shift<arith::DivUIOp, arith::ShRUIOp>)
      .add(merge_constants<arith::XOrIOp, std::bit_xor<>>)
      .add(absorb);
  return greedy_driver(std::move(patterns));
}

Contestant pdl_patterns(mlir::MLIRContext& context, const std::string& path) {
  using mlir::Attribute;
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(path, &context);
  if (!module) throw std::runtime_error("cannot read " + path);
  mlir::PDLPatternModule pdl(std::move(module));
  pdl.registerConstraintFunction(
      "isZero", [](PatternRewriter&, Attribute a) { return mlir::success(number_of(a).isZero()); });
  pdl.registerConstraintFunction(
      "isPowerOfTwo", [](PatternRewriter&, Attribute a) { return mlir::success(number_of(a).isPowerOf2()); });
  pdl.registerConstraintFunction(
      "hasOneUse", [](PatternRewriter&, mlir::Operation* op) { return mlir::success(op->hasOneUse()); });
  pdl.registerRewriteFunction(
      "sum", [](PatternRewriter&, Attribute a, Attribute b) { return like(a, number_of(a) + number_of(b)); });
  pdl.registerRewriteFunction("bitXor", [](PatternRewriter&, Attribute a, Attribute b) {
    return like(a, number_of(a) ^ number_of(b));
  });
  pdl.registerRewriteFunction("negation",
                              [](PatternRewriter&, Attribute a) { return like(a, -number_of(a)); });
  pdl.registerRewriteFunction("log2", [](PatternRewriter&, Attribute a) {
    return like(a, APInt(number_of(a).getBitWidth(), number_of(a).logBase2()));
  });
  return greedy_driver(mlir::RewritePatternSet(std::move(pdl)));
}

}  // namespace bench
