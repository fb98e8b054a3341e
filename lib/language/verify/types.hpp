#pragma once

// Types serve only to guess values for which a term is likely to have a meaning. So inference never fails:
// where two types disagree the first stands, and evaluation has the last word.

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "hoist/verify/detail/meanings.hpp"

namespace hoist::pack::soundness {

using TypeId = std::uint32_t;

struct Type {
  /// `size` is an integer that counts or indexes. A variable that is left over stands for a number.
  enum class Kind : std::uint8_t { variable, integer, size, real, truth, string, array, pair, function };

  Kind kind = Kind::variable;
  /// An array's element; a pair's components; a function's parameter and result.
  TypeId first = 0;
  TypeId second = 0;

  [[nodiscard]] bool is_number() const { return kind <= Kind::real; }
};

class Types {
 public:
  explicit Types(const Meanings& meanings) : meanings_(&meanings) {}

  [[nodiscard]] TypeId make(Type::Kind kind = Type::Kind::variable, TypeId first = 0, TypeId second = 0);
  void unify(TypeId left, TypeId right);

  /// The type of a term that may have pattern variables, with `scope` for its loose variables.
  [[nodiscard]] TypeId infer(const Term& term, std::vector<TypeId> scope = {});
  /// A pattern variable's type; that of `?b[x]` is a function.
  [[nodiscard]] TypeId of_variable(term::Symbol name);
  /// Decides where arithmetic is on arrays. Call it after the last `infer`.
  void finish();

  /// Whether a function stood where it cannot.
  [[nodiscard]] bool has_misplaced_function() const { return has_misplaced_function_; }

  [[nodiscard]] const Type& operator[](TypeId id) const { return nodes_[root(id)]; }
  /// Whether values of the two can stand for each other.
  [[nodiscard]] bool same(TypeId left, TypeId right) const;
  /// The number of nodes in the type, or more than `limit`.
  [[nodiscard]] std::size_t size(TypeId id, std::size_t limit) const;

 private:
  struct Frame {
    std::vector<TypeId> scope;
    bool standard = false;
    bool computed = false;
  };
  /// The operands and the result of one arithmetic operation.
  using Arithmetic = std::array<TypeId, 3>;

  [[nodiscard]] TypeId root(TypeId id) const;
  [[nodiscard]] bool occurs(TypeId variable, TypeId within);
  TypeId infer_in(const Term& term, Frame& frame);
  TypeId infer_binder(const Term& term, Frame& frame);
  TypeId infer_attributed(const Term& call, std::vector<TypeId> arguments, Frame& frame);
  TypeId infer_computed_call(const Term& call, std::span<const TypeId> arguments);
  TypeId infer_call(term::Symbol symbol, std::vector<TypeId> arguments, bool standard);
  TypeId infer_sense(const Sense& sense, std::span<const TypeId> arguments);
  TypeId infer_operation(const matching::ScalarOperation& operation, std::span<const TypeId> arguments);
  TypeId applied(TypeId function, std::span<const TypeId> arguments);
  /// Reads `[a]`, `to(a, b)`, `pair(a, b)`, `size`, `real`, `bool`, and declared types such as `[N]f32`.
  TypeId from_signature(const Term& text, std::unordered_map<term::Symbol, TypeId>& letters);

  const Meanings* meanings_;
  std::vector<Type> nodes_;
  std::vector<TypeId> links_;
  std::unordered_map<term::Symbol, TypeId> variables_;
  std::vector<Arithmetic> arithmetic_;
  /// The meanings whose bodies are being inferred, each with its parameters and then its result.
  std::vector<std::pair<const Sense*, std::vector<TypeId>>> open_senses_;
  std::size_t depth_ = 0;
  std::size_t work_ = 0;
  bool has_misplaced_function_ = false;
};

}  // namespace hoist::pack::soundness
