#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "editor.hpp"
#include "hoist/match/subject.hpp"
#include "vocabulary.hpp"

namespace hoist::graph {

/// The attributes that the driver gives every value, whatever the IR.
struct CommonAttributes {
  term::Symbol type{"type"};
  term::Symbol result{"result"};
  term::Symbol use_count{"useCount"};
  term::Symbol all{"attributes"};
  term::Symbol width{"width"};

  static const CommonAttributes& get();
};

/// A graph as rules see it. A node is a value, or a pending node, which a right side has asked for and
/// which is no part of the graph.
class GraphSubject final : public pack::Subject, public Site {
 public:
  struct Pending {
    Term label;
    std::size_t first_child;
    std::size_t arity;
  };

  /// A constant also answers to its operation's name, and to its unsigned reading, if the rules mention
  /// those.
  GraphSubject(Editor& editor, const Vocabulary& vocabulary)
      : editor_(editor), ir_(editor.ir()), vocabulary_(vocabulary) {}

  /// Starts an attempt, and drops the pending nodes of the last.
  void start(Value root);
  /// The values that the attempt has looked at, some of them more than once.
  [[nodiscard]] std::span<const Value> seen() const { return seen_; }

  /// The operations whose operands it has looked at.
  [[nodiscard]] std::span<const Op> entered() const { return entered_; }

  /// `Ir::definition`, from the value's reading.
  [[nodiscard]] Op definition(Value value) { return read(value.id).op; }

  void see(std::span<const Value> values) { seen_.insert(seen_.end(), values.begin(), values.end()); }

  static bool is_pending(Node node) { return (node & pending_bit) != 0; }
  static std::size_t pending_index(Node node) { return node & ~pending_bit; }
  [[nodiscard]] std::size_t pending_count() const { return pending_.size(); }
  [[nodiscard]] const Pending& pending(Node node) const { return pending_[pending_index(node)]; }
  [[nodiscard]] std::span<const Node> children(const Pending& node) const {
    return std::span(pending_children_).subspan(node.first_child, node.arity);
  }

  Term label(Node node) override;
  std::uint32_t head(Node node) override;
  bool answers_to(Node node, const Term& pattern) override;
  Term attribute(Node node, term::Symbol name) override;
  std::vector<Term> attributes(Node node) override;
  std::size_t arity(Node node) override;
  Node child(Node node, std::size_t index) override;
  bool equal(Node left, Node right) override;
  bool is_boundary(Node node) override;
  std::optional<Term> call(term::Symbol name, Node node) override;
  std::optional<Term> fact(const pack::Clauses& analysis, Node node) override;
  std::optional<Node> make(const Term& label, std::span<const Node> children) override;
  Node rebuild(Node like, std::span<const Node> children) override;

  Ir& ir() override { return ir_; }
  Value value() override { return seen_.front(); }
  std::size_t use_count(Value value) override;
  std::vector<Use> uses(Value value) override { return editor_.uses(value); }
  Facts<Value>& facts() override { return editor_.facts(); }
  Value draft(const Term& label, std::initializer_list<Value> operands) override;

 private:
  static constexpr Node pending_bit = ~(~Node{0} >> 1U);

  struct PackAnalysis {
    using Value = Term;
    GraphSubject* subject;
    const pack::Clauses* clauses;

    std::optional<Term> operator()(graph::Value value, Facts<graph::Value>& facts) const;
  };

  const Reading& read(Node node) {
    Reading& reading = editor_.readings().place_of(Value(node));
    if (reading.value.id != node) fill(reading, Value(node));
    return reading;
  }
  void fill(Reading& reading, Value value);
  const Term* unsigned_literal(const Reading& reading);

  Editor& editor_;
  Ir& ir_;
  const Vocabulary& vocabulary_;
  const CommonAttributes& common_ = CommonAttributes::get();
  std::vector<Value> seen_;
  std::vector<Op> entered_;
  std::vector<Pending> pending_;
  std::vector<Node> pending_children_;
  std::unordered_map<const pack::Clauses*, PackAnalysis> analyses_;
  bool is_in_analysis_ = false;
};

}  // namespace hoist::graph
