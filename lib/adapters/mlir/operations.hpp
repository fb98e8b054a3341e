// Operations, attributes and types as packs write them.
#pragma once

#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/Operation.h>

#include <unordered_map>
#include <vector>

#include "hoist/graph/graph.hpp"

namespace hoist::graph {

inline mlir::Value mlir_value(Value value) { return mlir::Value::getFromOpaquePointer(value.as<void>()); }

/// Keeps the diagnostics that this thread causes while it is `listening`.
class MlirErrors {
 public:
  explicit MlirErrors(mlir::MLIRContext* context);

  /// Throws `support::InputError` if `check` is false, with what MLIR said meanwhile or else `otherwise`.
  void require(llvm::function_ref<bool()> check, llvm::function_ref<std::string()> otherwise);

 private:
  std::string text_;
  mlir::ScopedDiagnosticHandler handler_;
};

class MlirTerms {
 public:
  explicit MlirTerms(mlir::Operation& root) : root_(root), context_(root.getContext()), errors_(context_) {}

  struct Kind {
    term::Symbol symbol;
    bool is_constant = false;
    /// Whether it has effects does not depend on the operation, and it has been found to have none.
    bool is_pure = false;
  };
  /// Valid until the next call.
  [[nodiscard]] Kind& kind_of(mlir::OperationName name) {
    const auto found = kinds_.find(name);
    return found != kinds_.end() ? found->second : add_kind(name);
  }
  /// Loads its dialect.
  [[nodiscard]] mlir::OperationName name_of(term::Symbol symbol);
  [[nodiscard]] bool knows(term::Symbol operation, term::Symbol attribute);

  /// A symbol that spells the type as MLIR does.
  [[nodiscard]] Term type_term(mlir::Type type);
  [[nodiscard]] static Term number_term(mlir::Attribute attribute);
  [[nodiscard]] Term attribute_term(mlir::Operation& op, mlir::NamedAttribute attribute);

  /// A verified operation, just before `place`.
  mlir::Operation* create(const Draft& draft, mlir::Operation& place);

 private:
  Kind& add_kind(mlir::OperationName name);
  Term term_of(mlir::Attribute attribute);
  mlir::Type parse_type(const Term& type, const Term& label);
  mlir::Attribute attribute_of(const Term& value, mlir::Attribute like);
  void add_attributes(const Term& label, mlir::OperationState& state);
  void add_result_types(const Draft& draft, mlir::OperationState& state);
  mlir::Operation* make_constant(const Draft& draft, mlir::Location location);
  mlir::Operation* make_operation(const Draft& draft, mlir::Location location);
  mlir::Operation* create_uniform(const Draft& draft, mlir::Operation& place);
  mlir::Operation* create_checked(const Draft& draft, mlir::Operation& place);

  mlir::Operation& root_;
  mlir::MLIRContext* context_;
  MlirErrors errors_;
  llvm::DenseMap<mlir::OperationName, Kind> kinds_;
  std::unordered_map<term::Symbol, mlir::OperationName> names_;
  llvm::DenseMap<mlir::Type, Term> type_terms_;
  std::unordered_map<Term, mlir::Type> types_;
  /// Uniform operations that have verified, each with its type and its number of operands.
  llvm::DenseSet<std::tuple<mlir::OperationName, mlir::Type, std::size_t>> verified_;
  /// For each attribute's name, the last that a rule has read: it says what kind a new one is.
  llvm::DenseMap<mlir::StringAttr, mlir::Attribute> examples_;
  const term::Symbol constant_{"arith.constant"};
};

}  // namespace hoist::graph
