#include "hoist/llvm/graph.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Transforms/Utils/Local.h>

#include <unordered_set>

#include "../nearby.hpp"
#include "instructions.hpp"

namespace hoist {
namespace graph {
namespace {

llvm::Instruction& instruction_of(Op op) { return *op.as<llvm::Instruction>(); }
llvm::Value* value_of(Value value) { return value.as<llvm::Value>(); }
bool is_number(llvm::StringRef name) { return !name.empty() && llvm::all_of(name, llvm::isDigit); }

template <class Visit>
void for_each_local(llvm::Function& function, const Visit& visit) {
  for (llvm::Argument& argument : function.args()) visit(argument);
  for (llvm::BasicBlock& block : function) {
    visit(block);
    for (llvm::Instruction& instruction : block) {
      if (!instruction.getType()->isVoidTy()) visit(instruction);
    }
  }
}

/// `%"12"` as `%12`.
std::string without_quoted_numbers(std::string text) {
  for (std::size_t at = text.find("%\""); at != std::string::npos; at = text.find("%\"", at + 1)) {
    const std::size_t end = text.find('"', at + 2);
    if (end != std::string::npos && is_number(llvm::StringRef(text).slice(at + 2, end)))
      text.erase(end, 1).erase(at + 1, 1);
  }
  return llvm::StringRef(text).ltrim().str();
}

}  // namespace

struct LlvmIr::State {
  State(llvm::Module& whole, llvm::Function* function) : module(whole), only(function), terms(whole) {}

  /// LLVM numbers unnamed values afresh each time that it prints. So that a trace's names stay as they are,
  /// each takes its number as its name, until the adapter is destroyed.
  void pin_names(llvm::Function& function, llvm::Value& printed) {
    const auto [entry, is_first] = next_numbers.try_emplace(&function, 0);
    const auto pin = [&next = entry->second](llvm::Value& value) {
      if (!value.hasName() && !value.getType()->isVoidTy()) value.setName(llvm::Twine(next++));
    };
    if (is_first) for_each_local(function, pin);
    pin(printed);
    if (auto* user = llvm::dyn_cast<llvm::Instruction>(&printed)) {
      for (llvm::Value* operand : user->operands()) {
        if (llvm::isa<llvm::Instruction>(operand)) pin(*operand);
      }
    }
  }

  llvm::Module& module;
  llvm::Function* only;
  LlvmTerms terms;
  std::unordered_set<const llvm::BasicBlock*> unreachable;
  std::unordered_map<llvm::Function*, llvm::DominatorTree> dominators;
  std::unordered_map<llvm::Function*, unsigned> next_numbers;
  std::optional<llvm::ModuleSlotTracker> slots;
};

LlvmIr::LlvmIr(llvm::Module& module, llvm::Function* only) : state_(std::make_unique<State>(module, only)) {}

LlvmIr::~LlvmIr() {
  for (const auto& [function, next] : state_->next_numbers) {
    for_each_local(*function, [](llvm::Value& value) {
      if (is_number(value.getName())) value.setName("");
    });
  }
}

std::vector<Op> LlvmIr::operations() {
  std::vector<Op> all;
  const auto add_block = [&](llvm::BasicBlock& block) {
    for (llvm::Instruction& instruction : block) all.emplace_back(&instruction);
  };
  const auto add_function = [&](llvm::Function& function) {
    if (function.empty()) return;
    const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
    const llvm::SmallPtrSet<llvm::BasicBlock*, 16> reached(order.begin(), order.end());
    for (llvm::BasicBlock* block : order) add_block(*block);
    for (llvm::BasicBlock& block : function) {
      if (reached.contains(&block)) continue;
      state_->unreachable.insert(&block);
      add_block(block);
    }
  };
  if (state_->only != nullptr) {
    add_function(*state_->only);
  } else {
    for (llvm::Function& function : state_->module) add_function(function);
  }
  return all;
}

Op LlvmIr::definition(Value value) { return llvm::dyn_cast<llvm::Instruction>(value_of(value)); }
term::Symbol LlvmIr::name(Op op) { return state_->terms.name_of(instruction_of(op).getOpcode()); }
Value LlvmIr::operand(Op op, std::size_t index) {
  return instruction_of(op).getOperand(static_cast<unsigned>(index));
}
std::size_t LlvmIr::result_count(Op op) { return instruction_of(op).getType()->isVoidTy() ? 0 : 1; }
Term LlvmIr::literal(Value value) { return LlvmTerms::literal(value_of(value)); }
Term LlvmIr::type(Value value) { return state_->terms.type_term(value_of(value)->getType()); }
std::vector<Term> LlvmIr::attributes(Op op) { return state_->terms.attributes(instruction_of(op)); }
bool LlvmIr::knows(term::Symbol operation, term::Symbol attribute) {
  return state_->terms.knows(operation, attribute);
}

std::size_t LlvmIr::operand_count(Op op) {
  // The function of a direct call is the attribute `callee`.
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction_of(op));
  return instruction_of(op).getNumOperands() -
         (call != nullptr && call->getCalledFunction() != nullptr ? 1 : 0);
}

void LlvmIr::uses(Value value, std::vector<Use>& out, std::size_t most) {
  for (const llvm::Use& use : value_of(value)->uses()) {
    if (auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser())) {
      out.push_back({user, use.getOperandNo()});
      if (--most == 0) return;
    }
  }
}

Effects LlvmIr::effects(Op op) {
  const llvm::Instruction& instruction = instruction_of(op);
  if (result_count(op) == 0 || instruction.isTerminator() || instruction.isEHPad() ||
      instruction.mayHaveSideEffects())
    return Effects::writes;
  // A variable that only a debugger looks at must keep its storage.
  if (llvm::isa<llvm::AllocaInst>(instruction))
    return instruction.isUsedByMetadata() ? Effects::writes : Effects::reads;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return instruction.mayReadFromMemory() || (call != nullptr && !is_pure_intrinsic(*call)) ? Effects::reads
                                                                                           : Effects::none;
}

Term LlvmIr::attribute(Value value, term::Symbol name) {
  static const term::Symbol width("width");
  if (name != width) {
    const Op op = definition(value);
    return op ? state_->terms.attribute(instruction_of(op), name) : Term();
  }
  const llvm::Type* type = value_of(value)->getType();
  return type->isIntOrIntVectorTy() ? Term::integer(type->getScalarSizeInBits()) : Term();
}

Term LlvmIr::operand_type(const Draft& user, std::size_t index) {
  using llvm::Instruction;
  const unsigned opcode = state_->terms.opcode_of(user.label.symbol());
  if (opcode == Instruction::Select)
    return index == 0 ? Term::call("i1")
                      : Ir::operand_type({user.label, user.operands.subspan(1), user.type}, index);
  if (opcode == Instruction::GetElementPtr || opcode == Instruction::ExtractElement)
    return index == 0 ? Term() : Term::call(index == 1 ? "i64" : "i32");
  if (opcode == Instruction::ExtractValue) return {};
  const bool changes_type =
      Instruction::isCast(opcode) || opcode == Instruction::ICmp || opcode == Instruction::FCmp;
  return Ir::operand_type({user.label, user.operands, changes_type ? Term() : user.type}, index);
}

/// Code that cannot be reached may use its own result.
bool LlvmIr::is_phi(Op op) {
  return llvm::isa<llvm::PHINode>(instruction_of(op)) ||
         (!state_->unreachable.empty() && state_->unreachable.contains(instruction_of(op).getParent()));
}

bool LlvmIr::dominates(Value value, Op place) {
  const auto* source = llvm::dyn_cast<llvm::Instruction>(value_of(value));
  llvm::Instruction& user = instruction_of(place);
  if (source == nullptr) return true;
  if (source->getFunction() != user.getFunction()) return false;
  if (state_->unreachable.contains(user.getParent()))
    return source->getParent() == user.getParent() && source->comesBefore(&user);
  // After an insertion, `comesBefore` numbers the whole block again.
  if (source->getParent() == user.getParent() && !llvm::isa<llvm::PHINode>(user)) {
    if (llvm::isa<llvm::PHINode>(source)) return true;
    if (const std::optional<bool> near = precedes_nearby<llvm::Instruction>(*source, user)) return *near;
  }
  return state_->dominators.try_emplace(user.getFunction(), *user.getFunction())
      .first->second.dominates(source, &user);
}

Value LlvmIr::create(const Draft& draft, Op place) {
  llvm::Instruction& root = instruction_of(place);
  llvm::BasicBlock& block = *root.getParent();
  llvm::BasicBlock::iterator position = root.getIterator();
  if (llvm::isa<llvm::PHINode>(root) || root.isEHPad()) {
    position = block.getFirstInsertionPt();
    if (position == block.end()) return {};
    for (const Value operand : draft.operands) {
      auto* source = llvm::dyn_cast<llvm::Instruction>(value_of(operand));
      if (source != nullptr && source->getParent() == &block && !source->comesBefore(&*position))
        position = std::next(source->getIterator());
    }
  }
  llvm::Value* made = state_->terms.make(draft);
  if (auto* instruction = llvm::dyn_cast_or_null<llvm::Instruction>(made)) {
    instruction->insertBefore(block, position);
    instruction->setDebugLoc(root.getDebugLoc());
  }
  return made;
}

void LlvmIr::set_operand(Use use, Value value) {
  instruction_of(use.user).setOperand(static_cast<unsigned>(use.index), value_of(value));
}

void LlvmIr::replace(Value from, Value to) {
  if (definition(to) && !value_of(to)->hasName() && !is_number(value_of(from)->getName()))
    value_of(to)->takeName(value_of(from));
  value_of(from)->replaceAllUsesWith(value_of(to));
}

void LlvmIr::erase(Op op) {
  llvm::Instruction& instruction = instruction_of(op);
  llvm::salvageDebugInfo(instruction);
  if (!instruction.use_empty()) instruction.replaceAllUsesWith(llvm::PoisonValue::get(instruction.getType()));
  instruction.eraseFromParent();
}

Folded LlvmIr::fold(Value value) {
  const Op op = definition(value);
  if (effects(op) == Effects::writes) return {};
  return {static_cast<llvm::Value*>(
      llvm::ConstantFoldInstruction(&instruction_of(op), state_->module.getDataLayout()))};
}

std::string LlvmIr::print(Op op) {
  llvm::Instruction& instruction = instruction_of(op);
  state_->pin_names(*instruction.getFunction(), instruction);
  if (!state_->slots) state_->slots.emplace(&state_->module);
  std::string text;
  llvm::raw_string_ostream stream(text);
  instruction.print(stream, *state_->slots);
  return without_quoted_numbers(std::move(text));
}

std::string LlvmIr::print(Value value) {
  if (const Op op = definition(value))
    state_->pin_names(*instruction_of(op).getFunction(), instruction_of(op));
  std::string text;
  llvm::raw_string_ostream stream(text);
  value_of(value)->printAsOperand(stream, llvm::isa<llvm::Constant>(value_of(value)));
  return without_quoted_numbers(std::move(text));
}

std::string LlvmIr::heading(Op op) {
  llvm::BasicBlock& block = *instruction_of(op).getParent();
  if (&block.front() != &instruction_of(op)) return {};
  state_->pin_names(*block.getParent(), block);
  return block.isEntryBlock() ? "define @" + block.getParent()->getName().str() : block.getName().str() + ':';
}

}  // namespace graph

Graph<llvm::Function>::Graph(llvm::Function& function) : LlvmIr(*function.getParent(), &function) {}

}  // namespace hoist
