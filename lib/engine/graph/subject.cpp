#include "subject.hpp"

#include <algorithm>

#include "hoist/match/clauses.hpp"

namespace hoist::graph {

const CommonAttributes& CommonAttributes::get() {
  static const CommonAttributes names;
  return names;
}

void GraphSubject::start(Value root) {
  pending_.clear();
  pending_children_.clear();
  seen_.clear();
  seen_.push_back(root);
  entered_.clear();
}

/// The other way in which the rules write a negative constant, or null.
const Term* GraphSubject::unsigned_literal(const Reading& reading) {
  if (!reading.literal.is(term::Kind::integer) || reading.literal.as_integer() >= 0) return nullptr;
  for (const Vocabulary::Unsigned& other : vocabulary_.unsigned_literals()) {
    if (other.value == reading.literal.as_integer() &&
        ir_.attribute(reading.value, common_.width) == Term::integer(other.width))
      return &other.written;
  }
  return nullptr;
}

void GraphSubject::fill(Reading& reading, Value value) {
  reading.value = value;
  reading.op = ir_.definition(value);
  reading.literal = ir_.literal(value);
  reading.arity =
      reading.op && !reading.literal ? static_cast<std::uint32_t>(ir_.operand_count(reading.op)) : 0;
  if (!reading.literal) {
    reading.head = reading.op ? ir_.name(reading.op).id() : nameless;
    return;
  }
  const bool is_named = reading.op && !vocabulary_.bare_symbols().empty() &&
                        std::ranges::count(vocabulary_.bare_symbols(), ir_.name(reading.op)) != 0;
  reading.head = is_named || unsigned_literal(reading) != nullptr ? several_names : reading.literal.head();
}

std::uint32_t GraphSubject::head(Node node) {
  return is_pending(node) ? pending(node).label.head() : read(node).head;
}

Term GraphSubject::label(Node node) {
  if (is_pending(node)) {
    const Term& label = pending(node).label;
    return label.has_attributes() ? label.with_attributes({}) : label;
  }
  const Reading& reading = read(node);
  return reading.literal || !reading.op ? reading.literal : Term::call(term::Symbol::from_id(reading.head));
}

bool GraphSubject::answers_to(Node node, const Term& pattern) {
  const std::uint32_t own = head(node);
  if (own != several_names) {
    if (own != pattern.head() || own == nameless) return false;
    return own >= term::Symbol::first_id || Subject::answers_to(node, pattern);
  }
  const Reading& reading = read(node);
  if (reading.op && pattern.is(ir_.name(reading.op))) return true;
  if (const Term* other = pattern.is_integer() ? unsigned_literal(reading) : nullptr;
      other != nullptr && *other == pattern.with_attributes({}))
    return true;
  return Subject::answers_to(node, pattern);
}

std::size_t GraphSubject::arity(Node node) {
  return is_pending(node) ? pending(node).arity : read(node).arity;
}

GraphSubject::Node GraphSubject::child(Node node, std::size_t index) {
  if (is_pending(node)) return children(pending(node))[index];
  const Op op = read(node).op;
  const Value operand = ir_.operand(op, index);
  if (entered_.empty() || entered_.back() != op) entered_.push_back(op);
  if (is_in_analysis_) {
    editor_.facts().depend_on(operand);
  } else {
    seen_.push_back(operand);
  }
  return operand.id;
}

std::size_t GraphSubject::use_count(Value value) {
  editor_.let_facts_read_counts();
  return editor_.use_count(value);
}

Term GraphSubject::attribute(Node node, term::Symbol name) {
  if (is_pending(node)) return pending(node).label.attribute(name);
  const Value value(node);
  if (name == common_.type) return ir_.type(value);
  if (name == common_.use_count) return Term::integer(static_cast<std::int64_t>(use_count(value)));
  if (name == common_.all) return Term::list(attributes(node));
  const Op op = name == common_.result ? ir_.definition(value) : Op();
  for (std::size_t i = op ? ir_.result_count(op) : 0; i-- > 0;) {
    if (ir_.result(op, i) == value) return Term::integer(static_cast<std::int64_t>(i));
  }
  return ir_.attribute(value, name);
}

std::vector<Term> GraphSubject::attributes(Node node) {
  if (is_pending(node))
    return {pending(node).label.attributes().begin(), pending(node).label.attributes().end()};
  const Reading& reading = read(node);
  return reading.op && !reading.literal ? ir_.attributes(reading.op) : std::vector<Term>();
}

bool GraphSubject::equal(Node left, Node right) {
  if (left == right) return true;
  if (!is_pending(left) && !is_pending(right))
    return read(left).literal && ir_.are_equal_constants(Value(left), Value(right));
  if (label(left) != label(right) || arity(left) != arity(right) || attributes(left) != attributes(right))
    return false;
  for (std::size_t i = arity(left); i-- > 0;) {
    if (!equal(child(left, i), child(right, i))) return false;
  }
  return true;
}

bool GraphSubject::is_boundary(Node node) {
  if (is_pending(node)) return false;
  const Reading& reading = read(node);
  if (reading.literal) return false;
  const Op op = reading.op;
  // Or each attempt on a long chain would cost the whole chain.
  constexpr std::size_t most_entered = 1024;
  if (entered_.size() > most_entered && std::ranges::count(entered_, op) == 0) return true;
  return !op || ir_.is_phi(op) || ir_.result_count(op) != 1 || editor_.count_uses(Value(node), 2) > 1 ||
         ir_.effects(op) != Effects::none;
}

std::optional<Term> GraphSubject::call(term::Symbol name, Node node) {
  Term value = attribute(node, name);
  return value ? std::optional(std::move(value)) : std::nullopt;
}

std::optional<Term> GraphSubject::PackAnalysis::operator()(graph::Value value,
                                                           Facts<graph::Value>& /*facts*/) const {
  const hoist::detail::Override<bool> inside(subject->is_in_analysis_, true);
  return clauses->of(*subject, value.id);
}

std::optional<Term> GraphSubject::fact(const pack::Clauses& analysis, Node node) {
  if (is_pending(node) || !analysis.is_fact()) return analysis.of(*this, node);
  const PackAnalysis& kept = analyses_.try_emplace(&analysis, PackAnalysis{this, &analysis}).first->second;
  return editor_.facts().of(kept, Value(node));
}

std::optional<GraphSubject::Node> GraphSubject::make(const Term& label, std::span<const Node> children) {
  // The label may be a whole part of a right side.
  const bool has_children = label.is(term::Kind::call) && label.arity() != 0;
  Term own = has_children ? Term::call(label.symbol()) : label;
  if (has_children && label.has_attributes()) own = own.with_attributes(label.attributes());
  pending_.push_back({std::move(own), pending_children_.size(), children.size()});
  pending_children_.insert(pending_children_.end(), children.begin(), children.end());
  return (pending_.size() - 1) | pending_bit;
}

GraphSubject::Node GraphSubject::rebuild(Node like, std::span<const Node> children) {
  return make(label(like).with_attributes(attributes(like)), children).value_or(like);
}

Value GraphSubject::draft(const Term& label, std::initializer_list<Value> operands) {
  std::vector<Node> nodes;
  for (const Value operand : operands) nodes.push_back(operand.id);
  return Value(make(label, nodes).value_or(0));
}

}  // namespace hoist::graph
