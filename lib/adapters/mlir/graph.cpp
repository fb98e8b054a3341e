#include "hoist/mlir/graph.hpp"

#include <mlir/IR/AsmState.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Dominance.h>
#include <mlir/IR/RegionKindInterface.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "../nearby.hpp"
#include "operations.hpp"
#include "traits.hpp"

namespace hoist {
namespace {

using graph::has_trait;

/// Null if the value is no constant. MLIR's `m_Constant` depends on its own `hasTrait`.
mlir::Attribute constant_of(mlir::Value value) {
  mlir::Operation* op = value.getDefiningOp();
  llvm::SmallVector<mlir::OpFoldResult, 1> folded;
  if (op == nullptr || !has_trait<mlir::OpTrait::ConstantLike>(op->getName()) ||
      op->fold({}, folded).failed() || folded.empty())
    return {};
  return folded.front().dyn_cast<mlir::Attribute>();
}

using MlirGraph = Graph<mlir::Operation>;
using graph::mlir_value;

mlir::Operation& operation_of(graph::Op op) { return *op.as<mlir::Operation>(); }

/// For two of one block. After a few insertions at one place, `isBeforeInBlock` numbers the whole block
/// again.
bool precedes(mlir::Operation& first, mlir::Operation& second) {
  const std::optional<bool> near = graph::precedes_nearby(first, second);
  return near ? *near : first.isBeforeInBlock(&second);
}

}  // namespace

/// Prints operations under names that last: MLIR numbers values afresh each time that it prints.
class MlirLines {
 public:
  explicit MlirLines(mlir::Operation& root)
      : elsewhere_(mlir::ModuleOp::create(root.getLoc())),
        nameless_(elsewhere_.get(),
                  mlir::OpPrintingFlags().skipRegions().assumeVerified().elideLargeElementsAttrs()) {
    mlir::AsmState numbering(&root, mlir::OpPrintingFlags().assumeVerified());
    const auto add = [&](mlir::Value value) {
      llvm::raw_string_ostream stream(names_[value]);
      value.printAsOperand(stream, numbering);
    };
    root.walk([&](mlir::Block* block) {
      for (const mlir::Value argument : block->getArguments()) add(argument);
      for (mlir::Operation& op : *block) llvm::for_each(op.getResults(), add);
    });
  }

  std::string name_of(mlir::Value value) {
    std::string& name = names_[value];
    if (name.empty()) name = "%new" + std::to_string(next_number_++);
    return name;
  }
  void forget(mlir::Value value) { names_.erase(value); }

  std::string line_of(mlir::Operation& op) {
    std::string line;
    for (const mlir::Value result : op.getResults()) line += (line.empty() ? "" : ", ") + name_of(result);
    return line + (line.empty() ? "" : " = ") + custom_form(op).value_or(generic_form(op));
  }

 private:
  /// To a printer that has numbered another module, each value is unknown. They are then filled in, in order.
  std::optional<std::string> custom_form(mlir::Operation& op) {
    constexpr llvm::StringRef unknown = "<<UNKNOWN SSA VALUE>>";
    if (op.getNumSuccessors() != 0) return std::nullopt;
    std::string printed;
    llvm::raw_string_ostream stream(printed);
    op.print(stream, nameless_);
    llvm::StringRef rest = llvm::StringRef(printed).trim();
    if (op.getNumResults() != 0) rest = rest.split(" = ").second;
    if (rest.count(unknown) != op.getNumOperands() || rest.contains('\n')) return std::nullopt;
    std::string text;
    for (const mlir::Value operand : op.getOperands()) {
      const auto [before, after] = rest.split(unknown);
      text += before.str() + name_of(operand);
      rest = after;
    }
    return text + rest.str();
  }

  std::string generic_form(mlir::Operation& op) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    stream << '"' << op.getName() << "\"(";
    llvm::interleaveComma(op.getOperands(), stream, [&](mlir::Value operand) { stream << name_of(operand); });
    stream << (op.getNumRegions() != 0 ? ") ({...}) " : ") ");
    if (const mlir::DictionaryAttr attributes = op.getAttrDictionary(); !attributes.empty())
      stream << attributes << ' ';
    stream << ": " << mlir::FunctionType::get(op.getContext(), op.getOperandTypes(), op.getResultTypes());
    return text;
  }

  mlir::OwningOpRef<mlir::ModuleOp> elsewhere_;
  mlir::AsmState nameless_;
  llvm::DenseMap<mlir::Value, std::string> names_;
  std::size_t next_number_ = 0;
};

struct MlirGraph::State {
  explicit State(mlir::Operation& op) : root(op), terms(op) {}

  void list(mlir::Operation& parent, std::vector<Op>& out) {
    for (mlir::Region& region : parent.getRegions()) {
      const bool is_ordered = mlir::mayHaveSSADominance(region);
      for (mlir::Block& block : region) {
        const bool may_have_cycles =
            !is_ordered || (!block.isEntryBlock() && !dominance.isReachableFromEntry(&block));
        for (mlir::Operation& inner : block) {
          out.emplace_back(&inner);
          if (may_have_cycles && inner.getNumOperands() != 0) unordered.insert(&block);
          if (inner.getNumRegions() != 0) list(inner, out);
        }
      }
    }
  }

  mlir::Operation& root;
  graph::MlirTerms terms;
  mlir::DominanceInfo dominance;
  /// The blocks in which a value may be used before it is defined: those of graph regions, and unreachable
  /// ones.
  llvm::DenseSet<mlir::Block*> unordered;
  std::optional<MlirLines> lines;
};

MlirGraph::Graph(mlir::Operation& root) : state_(std::make_unique<State>(root)) {}
MlirGraph::~Graph() = default;

std::vector<graph::Op> MlirGraph::operations() {
  std::vector<Op> all;
  nested(&state_->root, all);
  return all;
}

void MlirGraph::nested(Op op, std::vector<Op>& out) {
  if (operation_of(op).getNumRegions() != 0) state_->list(operation_of(op), out);
}

/// Every cycle has an operation that uses a value from further down.
bool MlirGraph::is_phi(Op op) {
  mlir::Operation& user = operation_of(op);
  if (state_->unordered.empty() || !state_->unordered.contains(user.getBlock())) return false;
  return llvm::any_of(user.getOperands(), [&](mlir::Value operand) {
    mlir::Operation* source = operand.getDefiningOp();
    if (source == nullptr || !state_->unordered.contains(source->getBlock())) return false;
    return source->getBlock() != user.getBlock() || !precedes(*source, user);
  });
}

graph::Op MlirGraph::definition(Value value) {
  const auto result = llvm::dyn_cast<mlir::OpResult>(mlir_value(value));
  return result ? result.getOwner() : nullptr;
}

term::Symbol MlirGraph::name(Op op) { return state_->terms.kind_of(operation_of(op).getName()).symbol; }
std::size_t MlirGraph::operand_count(Op op) { return operation_of(op).getNumOperands(); }
std::size_t MlirGraph::result_count(Op op) { return operation_of(op).getNumResults(); }
Term MlirGraph::type(Value value) { return state_->terms.type_term(mlir_value(value).getType()); }
bool MlirGraph::knows(term::Symbol operation, term::Symbol attribute) {
  return state_->terms.knows(operation, attribute);
}
void MlirGraph::replace(Value from, Value to) { mlir_value(from).replaceAllUsesWith(mlir_value(to)); }

graph::Value MlirGraph::operand(Op op, std::size_t index) {
  return operation_of(op).getOperand(static_cast<unsigned>(index)).getAsOpaquePointer();
}

graph::Value MlirGraph::result(Op op, std::size_t index) {
  return operation_of(op).getResult(static_cast<unsigned>(index)).getAsOpaquePointer();
}

void MlirGraph::uses(Value value, std::vector<graph::Use>& out, std::size_t most) {
  for (mlir::OpOperand& use : mlir_value(value).getUses()) {
    out.push_back({use.getOwner(), static_cast<std::size_t>(&use - use.getOwner()->getOpOperands().data())});
    if (--most == 0) return;
  }
}

graph::Effects MlirGraph::effects(Op op) {
  mlir::Operation& operation = operation_of(op);
  if (operation.getNumResults() == 0) return graph::Effects::writes;
  graph::MlirTerms::Kind& kind = state_->terms.kind_of(operation.getName());
  if (kind.is_constant || kind.is_pure) return graph::Effects::none;
  if (operation.getNumRegions() == 0 && operation.getNumSuccessors() == 0 &&
      !has_trait<mlir::OpTrait::IsTerminator>(operation.getName()) && mlir::isMemoryEffectFree(&operation)) {
    kind.is_pure = has_trait<mlir::OpTrait::AlwaysSpeculatableImplTrait>(operation.getName()) &&
                   has_trait<mlir::OpTrait::ZeroRegions>(operation.getName());
    return graph::Effects::none;
  }
  return mlir::wouldOpBeTriviallyDead(&operation) ? graph::Effects::reads : graph::Effects::writes;
}

Term MlirGraph::literal(Value value) {
  auto* op = definition(value).as<mlir::Operation>();
  if (op == nullptr || op->getNumOperands() != 0 || !state_->terms.kind_of(op->getName()).is_constant)
    return {};
  if (!mlir_value(value).getType().isIntOrIndexOrFloat()) return {};
  return graph::MlirTerms::number_term(op->getAttr("value"));
}

std::vector<Term> MlirGraph::attributes(Op op) {
  std::vector<Term> all;
  for (const mlir::NamedAttribute attribute : operation_of(op).getAttrDictionary())
    all.push_back(Term::call(attribute.getName().getValue(),
                             {state_->terms.attribute_term(operation_of(op), attribute)}));
  return all;
}

Term MlirGraph::attribute(Value value, term::Symbol name) {
  auto* op = definition(value).as<mlir::Operation>();
  const llvm::StringRef text = name.name();
  if (const mlir::Attribute found = op != nullptr ? op->getAttr(text) : nullptr)
    return state_->terms.attribute_term(*op, {mlir::StringAttr::get(op->getContext(), text), found});
  const mlir::Type type = mlir::getElementTypeOrSelf(mlir_value(value));
  return text == "width" && type.isInteger() ? Term::integer(type.getIntOrFloatBitWidth()) : Term();
}

Term MlirGraph::operand_type(const graph::Draft& user, std::size_t index) {
  const mlir::OperationName name = state_->terms.name_of(user.label.symbol());
  if (name.getStringRef() == "arith.select")
    return index == 0 ? Term::call("i1")
                      : Ir::operand_type({user.label, user.operands.subspan(1), user.type}, index);
  const bool keeps_type = !name.isRegistered() || has_trait<mlir::OpTrait::SameOperandsAndResultType>(name);
  return Ir::operand_type({user.label, user.operands, keeps_type ? user.type : Term()}, index);
}

bool MlirGraph::dominates(Value value, Op place) {
  mlir::Operation& user = operation_of(place);
  mlir::Operation* source = mlir_value(value).getDefiningOp();
  if (source != nullptr && source->getBlock() == user.getBlock() &&
      mlir::mayHaveSSADominance(*user.getParentRegion()))
    return precedes(*source, user);
  return source != &user && state_->dominance.properlyDominates(mlir_value(value), &user);
}

graph::Folded MlirGraph::fold(Value value) {
  const auto result = llvm::cast<mlir::OpResult>(mlir_value(value));
  mlir::Operation& op = *result.getOwner();
  if (op.getNumOperands() == 0 || !result.getType().isSignlessIntOrIndexOrFloat()) return {};
  llvm::SmallVector<mlir::Attribute> constants;
  for (const mlir::Value operand : op.getOperands()) {
    if (!constants.emplace_back(constant_of(operand))) return {};
  }
  if (effects(&op) != graph::Effects::none) return {};
  // A folder may change its operation.
  const mlir::OwningOpRef<mlir::Operation*> copy = op.clone();
  op.getBlock()->getOperations().insert(op.getIterator(), copy.get());
  llvm::SmallVector<mlir::OpFoldResult> folded;
  if (copy.get()->fold(constants, folded).failed() || folded.empty()) return {};
  mlir::Attribute constant = folded[result.getResultNumber()].dyn_cast<mlir::Attribute>();
  if (!constant) constant = constant_of(folded[result.getResultNumber()].get<mlir::Value>());
  return {.literal = graph::MlirTerms::number_term(constant)};
}

graph::Value MlirGraph::create(const graph::Draft& draft, Op place) {
  return result(state_->terms.create(draft, operation_of(place)), 0);
}

void MlirGraph::set_operand(graph::Use use, Value value) {
  operation_of(use.user).setOperand(static_cast<unsigned>(use.index), mlir_value(value));
}

void MlirGraph::erase(Op op) {
  if (!operation_of(op).use_empty()) operation_of(op).dropAllUses();
  if (operation_of(op).getNumRegions() != 0) {
    state_->dominance.invalidate();
    operation_of(op).walk([this](mlir::Block* block) { state_->unordered.erase(block); });
  }
  if (state_->lines)
    operation_of(op).walk([this](mlir::Operation* each) {
      for (const mlir::Value result : each->getResults()) state_->lines->forget(result);
    });
  operation_of(op).erase();
}

std::string MlirGraph::print(Op op) {
  return (state_->lines ? *state_->lines : state_->lines.emplace(state_->root)).line_of(operation_of(op));
}

std::string MlirGraph::print(Value value) {
  return (state_->lines ? *state_->lines : state_->lines.emplace(state_->root)).name_of(mlir_value(value));
}

}  // namespace hoist
