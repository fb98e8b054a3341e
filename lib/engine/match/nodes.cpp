#include "nodes.hpp"

#include <algorithm>
#include <atomic>

#include "hoist/core/context.hpp"
#include "hoist/core/detail/folder.hpp"

namespace hoist::pack::matching {
struct SubjectNode {
  Subject::Node node;
};
}  // namespace hoist::pack::matching

template <>
struct hoist::Traversal<hoist::pack::matching::SubjectNode> {
  using Node = pack::matching::SubjectNode;
  pack::Subject& subject;

  [[nodiscard]] std::size_t arity(Node at) const {
    return subject.is_boundary(at.node) ? 0 : subject.arity(at.node);
  }
  [[nodiscard]] Node child(Node at, std::size_t index) const { return {subject.child(at.node, index)}; }
  [[nodiscard]] std::uint64_t identity(Node at) const { return subject.identity(at.node); }
};

/// Walks the terms that are no views.
template <>
struct hoist::Traversal<hoist::pack::matching::Value> {
  using Value = pack::matching::Value;
  pack::matching::SubjectNodes& nodes;

  static std::size_t arity(const Value& at) { return at.is_node ? 0 : at.term.arity(); }
  [[nodiscard]] Value child(const Value& at, std::size_t index) const { return nodes.child(at, index); }
  static const void* identity(const Value& at) { return at.term.identity(); }
};

namespace hoist::pack {

std::uint32_t Subject::head(Node node) {
  const Term name = label(node);
  return name ? name.head() : nameless;
}

bool Subject::answers_to(Node node, const Term& pattern) {
  const Term name = label(node);
  return name && matching::has_label_of(name, pattern);
}

namespace matching {
namespace {

term::Symbol variety_attribute() {
  static const term::Symbol name("<data>");
  return name;
}

Term without_mark(const Term& label) {
  if (!label.attribute(variety_attribute())) return label;
  std::vector<Term> attributes(label.attributes().begin(), label.attributes().end());
  std::erase_if(attributes, [](const Term& entry) { return entry.is(variety_attribute()); });
  return label.with_attributes(attributes);
}

}  // namespace

Value SubjectNodes::of(Term term) const {
  const auto found = originals_.empty() ? originals_.end() : originals_.find(term.identity());
  return found == originals_.end() ? Value{std::move(term)} : found->second;
}

bool SubjectNodes::is_sum(const Value& value, const Laws& laws) {
  if (!value.is_node) return value.term.is(laws.symbol, 2);
  if (subject_.arity(value.node) != 2) return false;
  const std::uint32_t head = subject_.head(value.node);
  return head == laws.symbol.id() ||
         (head == Subject::several_names && subject_.answers_to(value.node, Term::call(laws.symbol)));
}

term::Kind SubjectNodes::kind(const Value& value) {
  if (!value.is_node) return value.term.kind();
  std::uint32_t head = subject_.head(value.node);
  if (head == Subject::several_names) head = subject_.label(value.node).head();
  return head >= term::Symbol::first_id ? term::Kind::call : static_cast<term::Kind>(head);
}

std::vector<Value> SubjectNodes::children(const Value& value) {
  std::vector<Value> all(arity(value));
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = child(value, index);
  return all;
}

std::vector<Subject::Node> SubjectNodes::nodes_under(Subject::Node node) {
  std::vector<Subject::Node> all(subject_.arity(node));
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = subject_.child(node, index);
  return all;
}

Value SubjectNodes::head_of(const Value& call) {
  return {call.is_node ? marked_label(call.node, nullptr) : TermNodes::head_of(call.term)};
}

Term SubjectNodes::marked_label(Subject::Node node, const Rule* laws) {
  const std::size_t arity = subject_.arity(node);
  Term label = subject_.label(node);
  for (const Laws& candidate : laws != nullptr ? std::span(laws->laws) : std::span<const Laws>()) {
    if (is_sum(at(node), candidate)) label = Term::call(candidate.symbol);
  }
  const bool is_named = static_cast<bool>(label);
  if (!is_named) label = Term::call("<node>");
  label = label.with_attributes(subject_.attributes(node));

  std::vector<std::size_t>& known =
      varieties_by_label_[Term::list({label, Term::integer(static_cast<std::int64_t>(arity))})];
  Subject::Node example = node;
  if (!known.empty() && arity != 0)
    example = subject_.rebuild(node, nodes_under(varieties_[known.front()].example));
  for (const std::size_t variety : known) {
    if (subject_.equal(varieties_[variety].example, example)) return varieties_[variety].marked;
  }
  // A leaf comes back by its identity, so the first of its label needs no mark.
  bool label_says_all = is_named && arity == 0 && known.empty();
  if (is_named && arity != 0) {
    const std::optional<Subject::Node> plain = subject_.make(label, nodes_under(example));
    label_says_all = plain && subject_.equal(*plain, example);
  }
  static std::atomic<std::int64_t> next_first_mark = 0;
  if (varieties_.empty())
    first_mark_ = next_first_mark.fetch_add(std::int64_t{1} << 24U, std::memory_order_relaxed);
  const Term number = Term::integer(first_mark_ + static_cast<std::int64_t>(varieties_.size()));
  known.push_back(varieties_.size());
  varieties_.push_back({example, label_says_all ? label : label.with_attribute(variety_attribute(), number)});
  return varieties_.back().marked;
}

Term SubjectNodes::boundary(Subject::Node node) {
  Term& leaf = boundaries_[subject_.identity(node)];
  if (!leaf) leaf = Term::call("<node>", {Term::integer(static_cast<std::int64_t>(subject_.identity(node)))});
  originals_.try_emplace(leaf.identity(), Value{leaf, node, true});
  return leaf;
}

Term SubjectNodes::view(const Value& value, const Rule* laws) {
  if (!value.is_node || (value.term && laws == nullptr)) return value.term;
  if (Term given = subject_.as_term(value.node)) {
    originals_.try_emplace(given.identity(), Value{given, value.node, true});
    return given;
  }
  const auto combine = [&](SubjectNode at, std::span<const Term> children) {
    if (subject_.is_boundary(at.node) && (subject_.arity(at.node) != 0 || !subject_.label(at.node)))
      return boundary(at.node);
    const Term label = marked_label(at.node, laws);
    // A label may be the subject's own, and be handed out again for another node.
    Term term =
        label.is_symbol() ? Term::call(label.symbol(), children).with_attributes(label.attributes()) : label;
    originals_.try_emplace(term.identity(), Value{term, at.node, true});
    return term;
  };
  if (subject_.arity(value.node) == 0) return combine({value.node}, {});
  Traversal<SubjectNode> traversal{subject_};
  return hoist::detail::Folder<SubjectNode, Term, decltype(combine)>({value.node}, combine, traversal)
      .finish();
}

Value SubjectNodes::make_node(const Term& label, std::span<const Value> children) {
  std::vector<Subject::Node> nodes;
  nodes.reserve(children.size());
  for (const Value& child : children) {
    const Value node = child.is_node || !child ? child : import(child.term);
    if (!node) return {};
    nodes.push_back(node.node);
  }
  if (const Term& variety = label.attribute(variety_attribute())) {
    const auto index = static_cast<std::size_t>(variety.as_integer() - first_mark_);
    if (index >= varieties_.size()) return {};
    const Subject::Node example = varieties_[index].example;
    const Term& known = varieties_[index].marked;
    if (subject_.arity(example) == nodes.size() && std::ranges::equal(label.attributes(), known.attributes()))
      return at(nodes.empty() ? example : subject_.rebuild(example, nodes));
  }
  const std::optional<Subject::Node> made = subject_.make(without_mark(label), nodes);
  has_refused_ = has_refused_ || !made;
  return made ? at(*made) : Value();
}

Value SubjectNodes::make(const Term& label, std::span<Value> children) {
  if (!label.is(term::Kind::apply)) return make_node(label, children);
  if (arity(children[0]) != 0) return make_node(label, children);
  return make_node(view(children[0]), children.subspan(1));
}

Value SubjectNodes::import(const Term& term) {
  const auto combine = [this](const Value& part, std::span<const Value> children) {
    return part.is_node ? part : make_node(part.term, children);
  };
  if (term.arity() == 0) return combine(of(term), {});
  Traversal<Value> traversal{*this};
  return hoist::detail::Folder<Value, Value, decltype(combine)>(of(term), combine, traversal).finish();
}

}  // namespace matching
}  // namespace hoist::pack
