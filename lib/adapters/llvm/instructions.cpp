#include "instructions.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <array>
#include <utility>

#include "../numbers.hpp"
#include "hoist/match/functions.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::graph {
namespace {

using llvm::Instruction;
using support::InputError;

constexpr std::string_view fast_math = "fneg fadd fsub fmul fdiv frem fcmp select phi call";

constexpr std::string_view intrinsic_prefix = "llvm.";

struct Flag {
  const char* name;
  std::string_view opcodes;
  bool (*get)(const Instruction&);
  void (*set)(Instruction&, bool);
};

template <bool (Instruction::*Get)() const, void (Instruction::*Set)(bool)>
constexpr Flag flag(const char* name, std::string_view opcodes) {
  return {name, opcodes, [](const Instruction& at) { return (at.*Get)(); },
          [](Instruction& at, bool on) { (at.*Set)(on); }};
}

template <llvm::GEPNoWrapFlags (*Bit)()>
constexpr Flag address_flag(const char* name) {
  return {name, "getelementptr",
          [](const Instruction& at) {
            return (llvm::cast<llvm::GetElementPtrInst>(at).getNoWrapFlags() & Bit()) == Bit();
          },
          [](Instruction& at, bool /*on*/) {
            auto& address = llvm::cast<llvm::GetElementPtrInst>(at);
            address.setNoWrapFlags(address.getNoWrapFlags() | Bit());
          }};
}

const std::array flags{
    flag<&Instruction::hasNoSignedWrap, &Instruction::setHasNoSignedWrap>("nsw", "add sub mul shl trunc"),
    flag<&Instruction::hasNoUnsignedWrap, &Instruction::setHasNoUnsignedWrap>("nuw", "add sub mul shl trunc"),
    flag<&Instruction::isExact, &Instruction::setIsExact>("exact", "udiv sdiv lshr ashr"),
    flag<&Instruction::hasNonNeg, &Instruction::setNonNeg>("nneg", "zext uitofp"),
    flag<&Instruction::hasNoNaNs, &Instruction::setHasNoNaNs>("nnan", fast_math),
    flag<&Instruction::hasNoInfs, &Instruction::setHasNoInfs>("ninf", fast_math),
    flag<&Instruction::hasNoSignedZeros, &Instruction::setHasNoSignedZeros>("nsz", fast_math),
    flag<&Instruction::hasAllowReciprocal, &Instruction::setHasAllowReciprocal>("arcp", fast_math),
    flag<&Instruction::hasAllowContract, &Instruction::setHasAllowContract>("contract", fast_math),
    flag<&Instruction::hasApproxFunc, &Instruction::setHasApproxFunc>("afn", fast_math),
    flag<&Instruction::hasAllowReassoc, &Instruction::setHasAllowReassoc>("reassoc", fast_math),
    Flag{"disjoint", "or",
         [](const Instruction& at) { return llvm::cast<llvm::PossiblyDisjointInst>(at).isDisjoint(); },
         [](Instruction& at, bool on) { llvm::cast<llvm::PossiblyDisjointInst>(at).setIsDisjoint(on); }},
    Flag{"inbounds", "getelementptr",
         [](const Instruction& at) { return llvm::cast<llvm::GetElementPtrInst>(at).isInBounds(); },
         [](Instruction& at, bool on) { llvm::cast<llvm::GetElementPtrInst>(at).setIsInBounds(on); }},
    address_flag<&llvm::GEPNoWrapFlags::noUnsignedSignedWrap>("nusw"),
    address_flag<&llvm::GEPNoWrapFlags::noUnsignedWrap>("nuw"),
    Flag{"volatile", "load store", [](const Instruction& at) { return at.isVolatile(); }, nullptr}};

/// The attributes that are no flags, with the opcodes that have them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> other_attributes{
    {{"predicate", "icmp fcmp"},
     {"callee", "call invoke"},
     {"intrinsic", "call"},
     {"mask", "shufflevector"},
     {"sourceType", "getelementptr"},
     {"indices", "extractvalue insertvalue"}}};

bool is_listed(std::string_view words, std::string_view word) {
  return llvm::is_contained(llvm::split(words, ' '), llvm::StringRef(word));
}

bool has_flag(const Instruction& instruction, const Flag& flag) {
  return flag.opcodes == fast_math ? llvm::isa<llvm::FPMathOperator>(instruction)
                                   : is_listed(flag.opcodes, instruction.getOpcodeName());
}

/// Null if the instruction has none of that name.
const Flag* flag_named(const Instruction& instruction, std::string_view name) {
  const auto* flag = std::ranges::find_if(
      flags, [&](const Flag& each) { return each.name == name && has_flag(instruction, each); });
  return flag != flags.end() ? flag : nullptr;
}

template <class Integer>
Term integer_list(llvm::ArrayRef<Integer> integers) {
  std::vector<Term> terms;
  for (const Integer each : integers) terms.push_back(Term::integer(each));
  return Term::list(terms);
}

Term indices_of(const Instruction& instruction) {
  const auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
  const auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction);
  if (extract == nullptr && insert == nullptr) return {};
  return integer_list(extract != nullptr ? extract->getIndices() : insert->getIndices());
}

/// Empty unless the label has a list of them.
template <class Integer>
llvm::SmallVector<Integer> written_integers(const Term& label, const char* attribute) {
  const Term& list = label.attribute(term::Symbol(attribute));
  llvm::SmallVector<Integer> indices;
  for (const Term& index : list&& list.is(term::Kind::list) ? list.children() : std::span<const Term>()) {
    if (!index.is(term::Kind::integer) || !std::in_range<Integer>(index.as_integer())) return {};
    indices.push_back(static_cast<Integer>(index.as_integer()));
  }
  return indices;
}

void set_flags(Instruction& instruction, const Term& label) {
  for (const Term& entry : label.attributes()) {
    if (std::ranges::none_of(flags, [&](const Flag& each) { return each.name == entry.name(); })) continue;
    const Flag* flag = flag_named(instruction, entry.name());
    const std::optional<llvm::APInt> bit = integer_bits(entry[0], 1);
    if (!bit || (bit->isOne() && flag == nullptr))
      throw InputError(std::string(label.name()) + " cannot have " + std::string(entry.name()) + ": " +
                       term::print(entry[0]));
    if (bit->isOne()) flag->set(instruction, true);
  }
}

llvm::CmpInst::Predicate predicate_of(const Term& label, bool is_integer) {
  using llvm::CmpInst;
  const Term& name = label.attribute(term::Symbol("predicate"));
  for (const CmpInst::Predicate each : is_integer ? CmpInst::ICmpPredicates() : CmpInst::FCmpPredicates()) {
    if (name && name.is_symbol() && CmpInst::getPredicateName(each) == llvm::StringRef(name.name()))
      return each;
  }
  throw InputError(std::string(label.name()) +
                   (name ? " has no predicate " + term::print(name) : " needs a predicate"));
}

bool has_effects(unsigned opcode) {
  return Instruction::isTerminator(opcode) ||
         is_listed("load store call alloca fence cmpxchg atomicrmw va_arg phi landingpad catchpad cleanuppad",
                   Instruction::getOpcodeName(opcode));
}

}  // namespace

bool is_pure_intrinsic(const llvm::CallBase& call) {
  return llvm::isa<llvm::IntrinsicInst>(call) && call.hasFnAttr(llvm::Attribute::Speculatable) &&
         call.doesNotAccessMemory() && !call.hasOperandBundles() && call.getAttributes().isEmpty() &&
         !call.hasMetadataOtherThanDebugLoc();
}

LlvmTerms::~LlvmTerms() {
  for (llvm::Function* declaration : declarations_) {
    if (declaration->use_empty()) declaration->eraseFromParent();
  }
}

LlvmTerms::LlvmTerms(llvm::Module& module) : module_(module), names_(1) {
  for (unsigned opcode = 1; opcode < Instruction::OtherOpsEnd; ++opcode)
    names_.emplace_back(Instruction::getOpcodeName(opcode));
}

unsigned LlvmTerms::opcode_of(term::Symbol name) const {
  return static_cast<unsigned>(static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin()) %
                               names_.size());
}

bool LlvmTerms::knows(term::Symbol operation, term::Symbol attribute) const {
  if (attribute.empty())
    return opcode_of(operation) != 0 || is_listed("poison undef null true false", operation.name());
  const auto fits = [&](std::string_view name, std::string_view opcodes) {
    return name == attribute.name() && (operation.empty() || is_listed(opcodes, operation.name()));
  };
  return attribute.name() == "width" ||
         std::ranges::any_of(flags, [&](const Flag& each) { return fits(each.name, each.opcodes); }) ||
         std::ranges::any_of(other_attributes,
                             [&](const auto& each) { return fits(each.first, each.second); });
}

const Term& LlvmTerms::type_term(llvm::Type* type) {
  Term& term = type_terms_[type];
  if (term) return term;
  std::string text;
  llvm::raw_string_ostream stream(text);
  type->print(stream, false, true);
  term = Term::call(text);
  types_.emplace(term, type);
  return term;
}

llvm::Type* LlvmTerms::parse_type(const Term& type, const Term& label) {
  if (!type)
    throw InputError("nothing says what type " + term::print(label) + " has: write it, as in 0{type: i32}");
  llvm::Type*& known = types_[type];
  llvm::SMDiagnostic problem;
  if (known == nullptr && type.is_symbol())
    known = llvm::parseType(std::string(type.name()), problem, module_);
  if (known == nullptr) throw InputError(term::print(type) + " is no type");
  return known;
}

Term LlvmTerms::literal(const llvm::Value* value) {
  if (!llvm::isa<llvm::ConstantData>(value)) return {};
  if (llvm::isa<llvm::UndefValue>(value))
    return Term::call(llvm::isa<llvm::PoisonValue>(value) ? "poison" : "undef");
  if (value->getType()->isVectorTy()) return {};
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(value))
    return integer_term(integer->getValue());
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(value)) return real_term(real->getValue());
  return llvm::isa<llvm::ConstantPointerNull>(value) ? Term::call("null") : Term();
}

Term LlvmTerms::attribute(const Instruction& instruction, term::Symbol name) {
  const std::string_view wanted = name.name();
  if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction);
      compare != nullptr && wanted == "predicate")
    return Term::call(std::string_view(llvm::CmpInst::getPredicateName(compare->getPredicate())));
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      call != nullptr && call->getCalledFunction() != nullptr) {
    if (wanted == "callee") return Term::call(std::string_view(call->getCalledFunction()->getName()));
    if (wanted == "intrinsic" && call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic)
      return Term::call(std::string_view(llvm::Intrinsic::getBaseName(call->getIntrinsicID()))
                            .substr(intrinsic_prefix.size()));
  }
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      address != nullptr && wanted == "sourceType")
    return type_term(address->getSourceElementType());
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction);
      shuffle != nullptr && wanted == "mask")
    return integer_list(shuffle->getShuffleMask());
  if (wanted == "indices") return indices_of(instruction);
  const Flag* flag = flag_named(instruction, wanted);
  return flag != nullptr ? pack::truth(flag->get(instruction)) : Term();
}

std::vector<Term> LlvmTerms::attributes(const Instruction& instruction) {
  std::vector<Term> all;
  for (const Flag& flag : flags) {
    if (has_flag(instruction, flag))
      all.push_back(Term::call(flag.name, {pack::truth(flag.get(instruction))}));
  }
  for (const auto& [name, opcodes] : other_attributes) {
    if (!is_listed(opcodes, instruction.getOpcodeName())) continue;
    if (const Term value = attribute(instruction, term::Symbol(name)))
      all.push_back(Term::call(name, {value}));
  }
  return all;
}

llvm::Constant* LlvmTerms::make_constant(const Draft& draft) {
  const Term& label = draft.label;
  llvm::Type* type = parse_type(draft.type, label);
  if (type->isIntOrIntVectorTy()) {
    if (const auto bits = integer_bits(label, type->getScalarSizeInBits()))
      return llvm::ConstantInt::get(type, *bits);
  }
  if (const auto number = real_number(label); number && type->isFPOrFPVectorTy())
    return llvm::ConstantFP::get(type, *number);
  if (label.is_symbol() && label.name() == "poison" && type->isSized()) return llvm::PoisonValue::get(type);
  if (label.is_symbol() && label.name() == "undef" && type->isSized()) return llvm::UndefValue::get(type);
  if (label.is_symbol() && label.name() == "null" && type->isPointerTy())
    return llvm::Constant::getNullValue(type);
  throw InputError(term::print(label) + " is no constant of type " + term::print(draft.type));
}

/// Null if the operands do not suit it.
Instruction* LlvmTerms::make_intrinsic(const Draft& draft, llvm::ArrayRef<llvm::Value*> operands) {
  const Term& name = draft.label.attribute(term::Symbol("intrinsic"));
  const llvm::Intrinsic::ID id =
      llvm::Function::lookupIntrinsicID(std::string(intrinsic_prefix) + std::string(name.name()));
  if (id == llvm::Intrinsic::not_intrinsic) throw InputError("LLVM has no intrinsic " + term::print(name));
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* operand : operands) types.push_back(operand->getType());
  // The last is the result of arithmetic with an overflow bit.
  llvm::SmallVector<llvm::Type*> results{
      types.front(), llvm::StructType::get(types.front(), llvm::CmpInst::makeCmpResultType(types.front()))};
  if (draft.type) results.insert(results.begin(), parse_type(draft.type, draft.label));
  for (llvm::Type* result : results) {
    llvm::SmallVector<llvm::Type*> overloads;
    if (!llvm::Intrinsic::getIntrinsicSignature(id, llvm::FunctionType::get(result, types, false), overloads))
      continue;
    const llvm::Function* last = &module_.getFunctionList().back();
    llvm::Function* callee = llvm::Intrinsic::getDeclaration(&module_, id, overloads);
    if (last != &module_.getFunctionList().back()) declarations_.push_back(callee);
    for (const llvm::Argument& parameter : callee->args()) {
      if (parameter.hasAttribute(llvm::Attribute::ImmArg) &&
          !llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(operands[parameter.getArgNo()]))
        throw InputError("operand " + std::to_string(parameter.getArgNo()) + " of " + term::print(name) +
                         " must be a literal");
    }
    return llvm::CallInst::Create(callee, operands);
  }
  return nullptr;
}

/// Null if the operands do not suit the opcode.
Instruction* LlvmTerms::make_instruction(unsigned opcode, const Draft& draft) {
  llvm::SmallVector<llvm::Value*> operands;
  for (const Value value : draft.operands) operands.push_back(value.as<llvm::Value>());
  llvm::Value* first = operands.front();
  llvm::Type* type = first->getType();
  const bool is_unary = operands.size() == 1;
  const bool is_pair = operands.size() == 2 && operands[1]->getType() == type;
  if (Instruction::isBinaryOp(opcode)) {
    const bool fits =
        draft.label.name().starts_with('f') ? type->isFPOrFPVectorTy() : type->isIntOrIntVectorTy();
    return is_pair && fits
               ? llvm::BinaryOperator::Create(static_cast<Instruction::BinaryOps>(opcode), first, operands[1])
               : nullptr;
  }
  if (Instruction::isCast(opcode)) {
    const auto cast = static_cast<Instruction::CastOps>(opcode);
    llvm::Type* target = parse_type(draft.type, draft.label);
    return is_unary && llvm::CastInst::castIsValid(cast, type, target)
               ? llvm::CastInst::Create(cast, first, target)
               : nullptr;
  }
  switch (opcode) {
    case Instruction::FNeg:
      return is_unary && type->isFPOrFPVectorTy() ? llvm::UnaryOperator::CreateFNeg(first) : nullptr;
    case Instruction::Freeze:
      return is_unary ? new llvm::FreezeInst(first) : nullptr;
    case Instruction::ICmp:
      if (!is_pair || !(type->isIntOrIntVectorTy() || type->isPtrOrPtrVectorTy())) return nullptr;
      return new llvm::ICmpInst(predicate_of(draft.label, true), first, operands[1]);
    case Instruction::FCmp:
      if (!is_pair || !type->isFPOrFPVectorTy()) return nullptr;
      return new llvm::FCmpInst(predicate_of(draft.label, false), first, operands[1]);
    case Instruction::Select:
      if (operands.size() != 3 ||
          llvm::SelectInst::areInvalidOperands(first, operands[1], operands[2]) != nullptr)
        return nullptr;
      return llvm::SelectInst::Create(first, operands[1], operands[2]);
    case Instruction::ExtractElement:
      if (operands.size() != 2 || !llvm::ExtractElementInst::isValidOperands(first, operands[1]))
        return nullptr;
      return llvm::ExtractElementInst::Create(first, operands[1]);
    case Instruction::InsertElement:
      if (operands.size() != 3 || !llvm::InsertElementInst::isValidOperands(first, operands[1], operands[2]))
        return nullptr;
      return llvm::InsertElementInst::Create(first, operands[1], operands[2]);
    case Instruction::ShuffleVector: {
      const llvm::SmallVector<int> mask = written_integers<int>(draft.label, "mask");
      const bool fits = is_pair && !mask.empty() && *std::ranges::min_element(mask) >= llvm::PoisonMaskElem &&
                        llvm::ShuffleVectorInst::isValidOperands(first, operands[1], mask);
      return fits ? new llvm::ShuffleVectorInst(first, operands[1], mask) : nullptr;
    }
    case Instruction::ExtractValue:
    case Instruction::InsertValue: {
      const llvm::SmallVector<unsigned> indices = written_integers<unsigned>(draft.label, "indices");
      const llvm::Type* part =
          indices.empty() ? nullptr : llvm::ExtractValueInst::getIndexedType(type, indices);
      if (part == nullptr) return nullptr;
      if (opcode == Instruction::ExtractValue)
        return is_unary ? llvm::ExtractValueInst::Create(first, indices) : nullptr;
      if (operands.size() != 2 || operands[1]->getType() != part) return nullptr;
      return llvm::InsertValueInst::Create(first, operands[1], indices);
    }
    case Instruction::Call:
      return make_intrinsic(draft, operands);
    case Instruction::GetElementPtr: {
      llvm::Type* source =
          parse_type(draft.label.attribute(term::Symbol("sourceType")), Term::call("sourceType"));
      const llvm::ArrayRef<llvm::Value*> indices = llvm::ArrayRef(operands).drop_front();
      const bool fits =
          type->isPointerTy() && source->isSized() &&
          llvm::all_of(indices, [](llvm::Value* index) { return index->getType()->isIntegerTy(); }) &&
          llvm::GetElementPtrInst::getIndexedType(source, indices) != nullptr;
      return fits ? llvm::GetElementPtrInst::Create(source, first, indices) : nullptr;
    }
    default:
      throw InputError("a rule cannot build " + std::string(draft.label.name()));
  }
}

llvm::Value* LlvmTerms::make(const Draft& draft) {
  const unsigned opcode = draft.label.is(term::Kind::call) ? opcode_of(draft.label.symbol()) : 0;
  const bool is_intrinsic = opcode == Instruction::Call && draft.label.attribute(term::Symbol("intrinsic"));
  if (opcode != 0 && has_effects(opcode) && (!is_intrinsic || draft.operands.empty())) return nullptr;
  if (draft.operands.empty()) return make_constant(draft);
  std::unique_ptr<Instruction, llvm::ValueDeleter> made(opcode != 0 ? make_instruction(opcode, draft)
                                                                    : nullptr);
  if (!made) {
    std::string types;
    for (const Value operand : draft.operands)
      types += (types.empty() ? "" : ", ") + term::print(type_term(operand.as<llvm::Value>()->getType()));
    throw InputError(std::string(draft.label.name()) + " cannot take (" + types + ")" +
                     (Instruction::isCast(opcode) ? " to " + term::print(draft.type) : ""));
  }
  set_flags(*made, draft.label);
  return made.release();
}

}  // namespace hoist::graph
