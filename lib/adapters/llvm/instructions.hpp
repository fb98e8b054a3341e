// Instructions, constants and types as packs write them.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <unordered_map>
#include <vector>

#include "hoist/graph/graph.hpp"

namespace hoist::graph {

/// Such as `llvm.smax`: it may run anywhere, and touches no memory.
[[nodiscard]] bool is_pure_intrinsic(const llvm::CallBase& call);

class LlvmTerms {
 public:
  explicit LlvmTerms(llvm::Module& module);
  LlvmTerms(const LlvmTerms&) = delete;
  LlvmTerms& operator=(const LlvmTerms&) = delete;
  /// Erases the declarations that it has added, if nothing calls them.
  ~LlvmTerms();

  [[nodiscard]] term::Symbol name_of(unsigned opcode) const { return names_[opcode]; }
  /// 0 if there is none.
  [[nodiscard]] unsigned opcode_of(term::Symbol name) const;
  [[nodiscard]] bool knows(term::Symbol operation, term::Symbol attribute) const;

  /// A symbol that spells the type as LLVM does.
  [[nodiscard]] const Term& type_term(llvm::Type* type);
  [[nodiscard]] static Term literal(const llvm::Value* value);
  [[nodiscard]] std::vector<Term> attributes(const llvm::Instruction& instruction);
  [[nodiscard]] Term attribute(const llvm::Instruction& instruction, term::Symbol name);

  /// A constant, or an instruction that is in no block yet. Null for one that has effects.
  [[nodiscard]] llvm::Value* make(const Draft& draft);

 private:
  llvm::Type* parse_type(const Term& type, const Term& label);
  llvm::Constant* make_constant(const Draft& draft);
  llvm::Instruction* make_instruction(unsigned opcode, const Draft& draft);
  llvm::Instruction* make_intrinsic(const Draft& draft, llvm::ArrayRef<llvm::Value*> operands);

  llvm::Module& module_;
  std::vector<llvm::Function*> declarations_;
  std::vector<term::Symbol> names_;
  std::unordered_map<llvm::Type*, Term> type_terms_;
  std::unordered_map<Term, llvm::Type*> types_;
};

}  // namespace hoist::graph
