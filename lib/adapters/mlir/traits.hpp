// An operation's traits, whichever compilers built MLIR and hoist.
#pragma once

#include <llvm/Support/TypeName.h>
#include <mlir/IR/OperationSupport.h>

#include <string>

namespace hoist::graph {

/// MLIR knows a trait by the name that its compiler gives the type, and GCC and Clang spell that differently.
/// So where hoist and MLIR come from different compilers, MLIR's own `hasTrait` is always false.
class MlirTrait : mlir::detail::FallbackTypeIDResolver {
 public:
  explicit MlirTrait(const std::string& name)
      : clang_name_(name + "<Empty>"),
        gcc_name_(name + "<mlir::TypeID::get<" + name + ">()::Empty>"),
        clang_id_(registerImplicitTypeID(clang_name_)),
        gcc_id_(registerImplicitTypeID(gcc_name_)) {}
  MlirTrait(const MlirTrait&) = delete;
  MlirTrait& operator=(const MlirTrait&) = delete;

  [[nodiscard]] bool is_of(mlir::OperationName operation) const {
    return operation.hasTrait(clang_id_) || operation.hasTrait(gcc_id_);
  }

 private:
  // MLIR keeps views of these.
  std::string clang_name_;
  std::string gcc_name_;
  mlir::TypeID clang_id_;
  mlir::TypeID gcc_id_;
};

template <template <class> class Trait>
bool has_trait(mlir::OperationName operation) {
  static const MlirTrait trait(llvm::getTypeName<Trait<void>>().rsplit('<').first.str());
  return trait.is_of(operation);
}

}  // namespace hoist::graph
