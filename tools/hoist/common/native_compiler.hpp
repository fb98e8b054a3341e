#pragma once

#include <memory>
#include <string>

#include <hoist/pack/native.hpp>
#include <hoist/support/diagnostic.hpp>

#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {

/// What `--native` uses: the system's compiler, with progress and Ctrl-C.
class NativeCompiler final : public pack::NativeCode {
 public:
  const void* load(const std::string& definitions) override {
    const InterruptHold hold;
    const Progress progress("compiling the rules");
    try {
      return compiler_->load(definitions);
    } catch (const support::InputError&) {
      if (!interrupted()) throw;
      return nullptr;  // the run stops at its next poll, and ends its trace
    }
  }

 private:
  std::shared_ptr<pack::NativeCode> compiler_ = pack::compile_natively();
};

}  // namespace hoist::cli
