#include "hoist/llvm/module.hpp"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include "hoist/llvm/graph.hpp"
#include "hoist/support/diagnostic.hpp"

namespace hoist::graph {
namespace {

class LlvmModule final : public Module {
 public:
  LlvmModule(const std::string& name, std::string bytes) {
    const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
    if (bytes.size() >= 4 && llvm::isBitcode(start, start + bytes.size())) {
      read_bitcode(name, bytes);
    } else {
      read_text(support::decode_source(name, std::move(bytes)));
    }
    verify(name);
    ir_ = std::make_unique<Graph<llvm::Module>>(*module_);
  }

  Ir& ir() override { return *ir_; }

  std::string write(std::string_view file_name) override {
    ir_.reset();
    verify("the result");
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    if (file_name.ends_with(".bc")) {
      llvm::WriteBitcodeToFile(*module_, stream);
    } else {
      module_->print(stream, nullptr);
    }
    return bytes;
  }

 private:
  /// Both readers end the process if they verify a bad module in upgrading its debug information, so the
  /// first is told not to, and the second reads the functions one by one.
  void read_text(const support::SourcePtr& source) {
    llvm::SMDiagnostic problem;
    module_ = std::make_unique<llvm::Module>(source->name, context_);
    llvm::SourceMgr manager;
    manager.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source->text, source->name), {});
    if (!llvm::LLParser(source->text, manager, problem, module_.get(), nullptr, context_).Run(false)) return;
    const char* place = problem.getLoc().getPointer();
    const auto offset = place != nullptr ? static_cast<std::size_t>(place - source->text.data()) : 0;
    throw support::InputError({source, std::min(offset, source->text.size()), 1}, problem.getMessage().str());
  }

  void read_bitcode(const std::string& name, const std::string& bytes) {
    const auto check = [&](llvm::Error error) {
      if (error) throw support::InputError(name + ": " + llvm::toString(std::move(error)));
    };
    auto read = llvm::getLazyBitcodeModule({bytes, name}, context_);
    check(read.takeError());
    module_ = std::move(*read);
    for (llvm::Function& function : *module_) check(function.materialize());
    verify(name);
    check(module_->materializeAll());
  }

  void verify(const std::string& name) const {
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyModule(*module_, &stream))
      throw support::InputError(name + " does not verify: " + llvm::StringRef(problems).rtrim().str());
  }

  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<Ir> ir_;
};

}  // namespace

std::unique_ptr<Module> load_llvm(const std::string& file_name, std::string bytes) {
  return std::make_unique<LlvmModule>(file_name, std::move(bytes));
}

}  // namespace hoist::graph
