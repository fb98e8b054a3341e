#pragma once

#include <optional>
#include <vector>

#include "hoist/array/detail/expr.hpp"
#include "hoist/array/detail/large_stack.hpp"
#include "runner.hpp"

namespace hoist::array::detail {

/// A function, or data that is known by its typed expression.
struct Typed {
  const Expr* expr = nullptr;
  std::shared_ptr<const Function<Typed>> function = nullptr;
};

/// Checks types by running the program on typed expressions instead of values. A function is checked where
/// it is applied, so it needs no declared types, and may be used at several.
class Elaborator : public Runner<Typed> {
 public:
  Elaborator(const Term& program, const term::SourceMap* places, Program& result);

  /// Fills in the result.
  void run_program(const Term& program);

 private:
  Typed number(const Term& literal) override;
  Typed list(std::vector<Typed> elements) override;
  Typed conditional(const Term& term, const ScopePointer& scope) override;
  Typed primitive(const Builtin& builtin, std::span<const Typed> arguments) override;
  Typed let_result(const Typed& bound, Typed body) override;
  void bind_declared(const Term& lambda, Scope<Typed>& scope) override;
  [[nodiscard]] bool is_array(const Typed& value) const override;
  [[nodiscard]] std::string describe_data(const Typed& value) const override;
  [[noreturn]] void out_of_steps() override;

  const Expr* make(Expr expr) { return program_.pool.intern(std::move(expr)); }
  const Expr* data(const Typed& value, const char* role) const;
  const Expr* size_value(const Size& size);
  /// A variable that is free in nothing that `scope_mask` covers.
  const Expr* fresh_variable(std::uint64_t scope_mask, Type type);

  /// Sizes divide exactly, and round up to nothing negative. An integer that stands for a size must meet
  /// those conditions; any other is a size only where they are established already.
  enum class Conditions : bool { established, required };

  /// The size that an integer is, if it is known without running the program.
  std::optional<Size> known_size(const Expr& integer, Conditions conditions);
  std::optional<Size> known_quotient(const Size& dividend, const Size& divisor, Conditions conditions);
  std::optional<Size> known_ceil_div(const Size& dividend, std::int64_t divisor, Conditions conditions);
  Size size_argument(const Builtin& builtin, const Expr& integer);
  /// Whether it always holds, or follows from a requirement that has been recorded.
  [[nodiscard]] bool is_established(Requirement::Kind kind, const Size& size) const;
  void require(Requirement::Kind kind, const Size& size, const std::string& message);
  Size quotient(std::string_view name, const Size& length, const Size& divisor);

  void declare_sizes(const Term& type, Scope<Typed>& scope);
  void bind_sizes(const Term& declared, const Type& given, Scope<Typed>& scope);
  Type declared_type(const Term& type, const ScopePointer& scope);
  const Expr* convert(const Expr* expr, const Type& type);

  /// Tells the interpreter whether this primitive of the innermost term converts numbers to `type`.
  void note_conversion(std::string_view primitive, const Type& type, bool converts);
  /// The same where values of the types of `parts` become ones of `type`.
  void note_meeting(std::string_view primitive, const Type& type, std::span<const Expr* const> parts);

  const Expr* cast(const Builtin& builtin, const Expr* operand);
  const Expr* scalar_operation(const Builtin& builtin, std::vector<const Expr*> operands);
  const Expr* lanewise_operation(const Builtin& builtin, std::vector<const Expr*> operands,
                                 const Size& lanes);
  const Expr* choice(const Expr* condition, const Expr* then, const Expr* otherwise, bool is_lazy);
  const Expr* element_of(const Expr* index, const Expr* array);
  const Expr* range(const Size& length);
  const Expr* map(const Builtin& builtin, const Typed& function, const Expr* array);
  /// A `reduce`, a `scan`, or, with a function that gives positions, a `scatter`.
  const Expr* fold(const Builtin& builtin, const Typed& function, const Expr* initial, const Expr* array,
                   const Typed* key = nullptr);
  /// The type of a primitive that only rearranges its last operand.
  Type rearranged_type(const Builtin& builtin, const Expr& call);
  Type window_type(std::string_view name, const Size& window, const Size& step, const Type& array);

  Program& program_;
};

}  // namespace hoist::array::detail
