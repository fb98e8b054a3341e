#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "subject.hpp"

namespace hoist::graph {

/// Makes a rule's result part of the graph: creates its pending nodes, with their types, where their operands
/// dominate them, and puts them in place of the roots.
class Placer {
 public:
  Placer(Editor& editor, GraphSubject& subject) : editor_(editor), ir_(editor.ir()), subject_(subject) {}

  /// Creates the result, which is a list if there are several roots. If it is false or throws, the graph is
  /// as it was. `is_matched` says that every value in the result was reached through the root's operands.
  [[nodiscard]] bool prepare(std::span<const Value> roots, pack::Subject::Node result, bool is_matched);
  /// Why `prepare` was false.
  [[nodiscard]] std::string_view refusal() const { return refusal_; }
  /// Follow a `prepare` that was true with one of these. `commit` gives what has replaced the first root.
  Value commit(std::span<const Op> maybe_dead = {});
  void discard();

  /// Makes a value of this type before the root, and replaces nothing. Null if it cannot be made there.
  [[nodiscard]] Value sketch(Value root, pack::Subject::Node result, const Term& type);
  /// What `sketch` has made lasts as long as one of these.
  class Sketches {
   public:
    explicit Sketches(Placer& placer) : placer_(placer) {}
    Sketches(const Sketches&) = delete;
    Sketches& operator=(const Sketches&) = delete;
    ~Sketches() { placer_.discard(); }

   private:
    Placer& placer_;
  };

 private:
  using Node = pack::Subject::Node;

  struct Output {
    Value root;
    Op place;
    Node node;
    Value made = {};
  };

  bool build_outputs();
  bool sort_outputs();
  Value build(Node node, const Term& place_type, bool is_output);
  Value build_pending(Node node, const Term& place_type, bool is_output);
  Value create(const Draft& draft, std::size_t result, bool is_output);
  bool is_below(Value value, Op op, int levels);
  bool dominates(Value value);
  Value usable(Value value);
  bool resembles(Value value, const Draft& draft);
  Term list_of_literals(Node node);
  Value refuse(std::string_view reason);

  Editor& editor_;
  Ir& ir_;
  GraphSubject& subject_;
  const CommonAttributes& common_ = CommonAttributes::get();
  std::vector<Output> outputs_;
  Value first_root_;
  const Output* current_ = nullptr;
  bool checks_dominance_ = false;
  /// For each pending node.
  std::vector<Value> built_;
  std::vector<Op> created_;
  /// Those of `created_`.
  std::vector<Op> with_several_results_;
  std::string_view refusal_;
};

}  // namespace hoist::graph
