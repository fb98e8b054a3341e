// opt -load-pass-plugin hoist-llvm-plugin.so -passes=hoist -hoist-pack=F -hoist-strategy='greedy(rules)'

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

#include <hoist/builtin.hpp>
#include <hoist/graph/pass.hpp>
#include <hoist/graph/rule.hpp>
#include <hoist/llvm/graph.hpp>
#include <hoist/support/diagnostic.hpp>

namespace {

llvm::cl::list<std::string> pack_option("hoist-pack", llvm::cl::desc("A pack for the pass 'hoist'"));
llvm::cl::opt<std::string> strategy_option("hoist-strategy",
                                           llvm::cl::desc("The strategy of the pass 'hoist'"),
                                           llvm::cl::init("greedy(rules)"));
llvm::cl::opt<std::uint64_t> fuel_option("hoist-fuel", llvm::cl::desc("The most steps in one function"),
                                         llvm::cl::init(100'000'000));

/// A strategy that fails leaves the function as it is. Bad input and limits are errors of the compilation.
class HoistPass : public llvm::PassInfoMixin<HoistPass> {
 public:
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
    std::string error;
    try {
      const auto result = pass().run(function, {.fuel = fuel_option});
      if (result.stopped()) error = result.stop().message();
      if (!result.stopped() && !result.changed()) return llvm::PreservedAnalyses::all();
    } catch (const hoist::support::InputError& problem) {
      error = problem.what();
    }
    if (!error.empty()) llvm::report_fatal_error("hoist, in " + function.getName() + ": " + error, false);
    llvm::PreservedAnalyses kept;
    kept.preserveSet<llvm::CFGAnalyses>();
    return kept;
  }

  /// It was asked for by name, so it runs on `optnone` functions too.
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM's name

 private:
  const hoist::graph::Pass& pass() {
    if (pass_) return *pass_;
    hoist::pack::Library library(hoist::graph::registry(hoist::builtin::registry()));
    for (const std::string& pack : pack_option) library.load(pack);
    return pass_.emplace(library, strategy_option.getValue());
  }

  std::optional<hoist::graph::Pass> pass_;
};

bool add_hoist_pass(llvm::StringRef name, llvm::FunctionPassManager& passes,
                    llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
  if (name == "hoist") passes.addPass(HoistPass());
  return name == "hoist";
}

}  // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "hoist", "1",
          [](llvm::PassBuilder& builder) { builder.registerPipelineParsingCallback(add_hoist_pass); }};
}
