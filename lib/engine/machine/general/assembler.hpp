#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "program.hpp"

namespace hoist::pack::general {

/// Writes one procedure, and knows which positions of its subject are in slots.
class Assembler {
 public:
  using Operation = Instruction::Operation;

  /// The arguments of a function are the children of a root that is never built.
  Assembler(Program& program, Procedure& procedure, const engine::Positions& positions, bool is_function);

  /// Forgets, when it ends, the slots and the positions that were taken since it began.
  class Scope {
   public:
    explicit Scope(Assembler& out) : out_(out), next_slot_(out.next_slot_), loaded_(out.loaded_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      out_.next_slot_ = next_slot_;
      out_.loaded_.resize(loaded_);
    }

   private:
    Assembler& out_;
    Slot next_slot_;
    std::size_t loaded_;
  };

  [[nodiscard]] Program& program() const { return program_; }
  [[nodiscard]] const engine::Positions& positions() const { return positions_; }
  [[nodiscard]] bool is_function() const { return is_function_; }
  [[nodiscard]] std::vector<Slot> arguments() const;
  [[nodiscard]] std::size_t size() const { return procedure_.code.size(); }

  Slot new_slot();
  Label new_label();
  void place(Label label) { places_[label] = static_cast<Label>(size()); }

  void emit(Instruction instruction) { procedure_.code.push_back(std::move(instruction)); }
  /// Emits it with a new slot for its result.
  Slot compute(Instruction instruction);
  void jump(Label label) { emit({.operation = Operation::jump, .otherwise = label}); }
  void dispatch(Slot value, Dispatch table);
  void expect_shape(Slot value, const Shape& shape, Label otherwise);
  Slot serve(Service service, std::vector<Slot> operands, Label otherwise);
  std::uint32_t add_service(Service service);

  Slot child(Slot parent, std::uint32_t index, std::size_t arity);
  /// Notes that the node at a position has been found to have this many children.
  void note_arity(std::uint32_t position, std::size_t arity) { arities_[position] = arity; }
  /// Takes over what another procedure has found out about the same subject.
  void note_arities_of(const Assembler& other) { arities_ = other.arities_; }
  /// Loads it if need be. The arities of its ancestors must have been noted.
  Slot at(std::uint32_t position);

  /// Turns labels into places.
  void finish();

 private:
  Program& program_;
  Procedure& procedure_;
  const engine::Positions& positions_;
  bool is_function_;
  Slot next_slot_;
  std::vector<Label> places_;
  std::vector<std::pair<std::uint32_t, Slot>> loaded_;
  std::map<std::uint32_t, std::size_t> arities_;
};

/// Fills in what follows from a table's cases.
void resolve(Dispatch& table, const Shapes& shapes);

}  // namespace hoist::pack::general
