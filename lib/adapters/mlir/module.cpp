#include "hoist/mlir/module.hpp"

#include <llvm/Support/SourceMgr.h>
#include <mlir-c/RegisterEverything.h>
#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

#include "hoist/mlir/graph.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::graph {
namespace {

class MlirModule final : public Module {
 public:
  MlirModule(const std::string& name, std::string bytes) : context_(mlir::MLIRContext::Threading::DISABLED) {
    // The C interface spares compiling the header of every dialect.
    mlir::DialectRegistry dialects;
    mlirRegisterAllDialects({&dialects});
    context_.appendDialectRegistry(dialects);
    context_.allowUnregisteredDialects();
    if (!mlir::isBytecode({bytes, name})) bytes = support::decode_source(name, std::move(bytes))->text;
    // Source locations are written out only if the input has its own.
    has_locations_ = bytes.find(" loc(") != std::string::npos || mlir::isBytecode({bytes, name});
    sources_.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(bytes, name), {});
    reporting(name + " is no valid module",
              [&] { return !!(module_ = mlir::parseSourceFile<mlir::ModuleOp>(sources_, &context_)); });
    ir_ = std::make_unique<Graph<mlir::Operation>>(*module_->getOperation());
  }

  Ir& ir() override { return *ir_; }

  std::string write(std::string_view file_name) override {
    reporting("the result does not verify", [&] { return mlir::verify(*module_).succeeded(); });
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    if (file_name.ends_with(".mlirbc")) {
      reporting("the result has no bytecode",
                [&] { return mlir::writeBytecodeToFile(*module_, stream).succeeded(); });
    } else {
      module_->print(stream, mlir::OpPrintingFlags().assumeVerified().enableDebugInfo(has_locations_));
    }
    return bytes;
  }

 private:
  void reporting(const std::string& problem, llvm::function_ref<bool()> succeeds) {
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    const mlir::SourceMgrDiagnosticHandler handler(sources_, &context_, stream);
    if (!succeeds()) throw support::InputError(problem + '\n' + llvm::StringRef(messages).rtrim().str());
  }

  mlir::MLIRContext context_;
  llvm::SourceMgr sources_;
  mlir::OwningOpRef<mlir::ModuleOp> module_;
  bool has_locations_ = false;
  std::unique_ptr<Ir> ir_;
};

}  // namespace

std::unique_ptr<Module> load_mlir(const std::string& file_name, std::string bytes) {
  return std::make_unique<MlirModule>(file_name, std::move(bytes));
}

}  // namespace hoist::graph
