// Between terms or a user's tree, and cells.

#include "hoist/term/detail/make.hpp"
#include "machine.hpp"

namespace hoist::pack::general {
namespace {

/// A smaller term costs less to copy again than to look up.
constexpr std::uint32_t least_size_to_look_up = 32;
/// A user's tree does not know its size, so its sharing is heeded from this many nodes on.
constexpr std::uint64_t least_nodes_to_look_up = 512;

/// Calls `use` with room for so many elements.
template <class Element, class Use>
auto with_room_for(std::size_t count, const Use& use) {
  if (std::array<Element, cells::inline_children> few{}; count <= few.size())
    return use(std::span(few).first(count));
  std::vector<Element> many(count);
  return use(std::span(many));
}

}  // namespace

Outcome<Term> Machine::run(const Term& term) {
  const Value input = copy_in(term);
  const Roots roots(*this, {&input, 1});
  const Result result = apply_strategy(input);
  if (state_ != State::running || !result.changed) return Status::unchanged;
  return Outcome<Term>(copy_out(result.value));
}

Value Machine::add_node(const Term& root, std::span<const Value> children) {
  if ((root.is(term::Kind::call) || root.is(term::Kind::list)) && !root.has_attributes())
    return store_->node({program_.shapes.of(root.head(), children.size()), root.head()}, children);
  has_binders = has_binders || root.is(term::Kind::lambda) || root.is(term::Kind::let);
  return store_->node({program_.shapes.of(root), store_->add_label(root)}, children);
}

Value Machine::copy_in(const Term& term) {
  if (term.is(term::Kind::integer) && !term.has_attributes()) {
    ++work_;
    if (const Value number = cells::small_if_it_fits(term.as_integer())) return number;
  }
  if (term.size() < least_size_to_look_up || !term.is_shared()) return copy_in_anew(term);
  const auto identity = reinterpret_cast<std::uintptr_t>(term.identity());
  if (const auto found = copied_.find(identity); found != copied_.end()) return found->second.second;
  const Value value = copy_in_anew(term);
  if (!is_small(value)) copied_.try_emplace(identity, term, value);
  return value;
}

Value Machine::copy_in_anew(const Term& term) {
  if (!may_go_on()) return cells::small(0);
  ++work_;
  const Value value = with_room_for<Value>(term.arity(), [&](std::span<Value> children) {
    for (std::size_t i = 0; i < children.size(); ++i) children[i] = copy_in(term[i]);
    return add_node(term, children);
  });
  if (cell_of(value).term == 0) store_->keep(cell_of(value), term);
  return value;
}

Term Machine::node_over(const Cell& cell, std::span<Term> children) {
  if ((cell.flags & cells::labelled) != 0) return store_->label(cell).rebuild(children);
  if (cell.head < term::Symbol::first_id) return Term::list(children);
  return term::detail::make_call(term::Symbol::from_id(cell.head), children);
}

Term Machine::term_of(Value value) {
  if (is_small(value)) return Term::integer(cells::number_of(value));
  Cell& cell = cell_of(value);
  if (cell.term != 0) return store_->term(cell);
  if (!may_go_on()) return Term::integer(0);
  Term term = with_room_for<Term>(cell.arity, [&](std::span<Term> children) {
    std::ranges::transform(children_of(value), children.begin(), [&](Value child) { return term_of(child); });
    return node_over(cell, children);
  });
  store_->keep(cell, term);
  return term;
}

Term Machine::unfolded(Value value) {
  if (children_of(value).empty() || !may_go_on()) return term_of(value);
  return with_room_for<Term>(cell_of(value).arity, [&](std::span<Term> children) {
    std::ranges::transform(children_of(value), children.begin(),
                           [&](Value child) { return unfolded(child); });
    return node_over(cell_of(value), children);
  });
}

/// The printer names the shared parts of a term that is far larger than its distinct nodes, and the machine
/// has shared all that is equal. So such a result is unfolded, if that costs no more than the run did; if it
/// would, only a run step by step can tell what is shared.
Term Machine::copy_out(Value value) {
  constexpr std::uint64_t least_size_with_names = 1000;
  constexpr std::uint64_t least_growth_with_names = 8;
  const std::uint64_t size = is_small(value) ? 1 : cell_of(value).size;
  if (size <= least_size_with_names || size <= least_growth_with_names * Store::count_references(value))
    return term_of(value);
  if (size > work_) end(State::gave_up);
  return unfolded(value);
}

Outcome<Subject::Node> Machine::run(Subject& subject, Subject::Node node) {
  const Value input = copy_in(subject, node);
  const Roots roots(*this, {&input, 1});
  const auto [least_given, greatest_given] = store_->integer_range();
  const std::size_t labels_given = store_->labels().size();
  const Result result = apply_strategy(input);
  if (state_ != State::running || !result.changed) return Status::unchanged;
  // Step by step, a rule would not have applied if the tree could not hold a literal of its result.
  const auto is_held = [&](const Term& label) { return label.arity() != 0 || subject.make(label, {}); };
  const auto [least, greatest] = store_->integer_range();
  const bool holds_all = (least == least_given || is_held(Term::integer(least))) &&
                         (greatest == greatest_given || is_held(Term::integer(greatest))) &&
                         std::ranges::all_of(store_->labels().subspan(labels_given), is_held);
  const std::optional<Subject::Node> made = holds_all ? copy_out(subject, result.value) : std::nullopt;
  if (made) return Outcome<Subject::Node>(Subject::Node{*made});
  end(State::gave_up);
  return Status::unchanged;
}

Value Machine::copy_in(Subject& subject, Subject::Node node) {
  const std::uint32_t head = subject.head(node);
  if (head == Subject::nameless || head == Subject::several_names) end(State::gave_up);
  if (!may_go_on()) return cells::small(0);
  const std::size_t arity = head >= term::Symbol::first_id ? subject.arity(node) : 0;
  const bool may_come_again = ++work_ > least_nodes_to_look_up && arity != 0;
  if (const auto found = may_come_again ? copied_.find(subject.identity(node)) : copied_.end();
      found != copied_.end())
    return found->second.second;
  const std::vector<Term> attributes = subject.attributes(node);
  const Value value = with_room_for<Value>(arity, [&](std::span<Value> children) {
    if (head < term::Symbol::first_id) return copy_in(subject.label(node).with_attributes(attributes));
    for (std::size_t i = 0; i < arity; ++i) children[i] = copy_in(subject, subject.child(node, i));
    if (attributes.empty()) return store_->node({program_.shapes.of(head, arity), head}, children);
    const std::vector<Term> blanks(arity, Term::integer(0));
    return add_node(Term::call(term::Symbol::from_id(head), blanks).with_attributes(attributes), children);
  });
  if (is_small(value)) return value;
  if (may_come_again) copied_.try_emplace(subject.identity(node), Term(), value);
  if (Cell& cell = cell_of(value); cell.source == 0) {
    store_->keep_source(cell, node);
  } else if (arity == 0 && !subject.equal(store_->source(cell), node)) {
    end(State::gave_up);  // two variables of one name and different types, say
  }
  return value;
}

std::optional<Subject::Node> Machine::copy_out(Subject& subject, Value value) {
  if (is_small(value)) return subject.make(term_of(value), {});
  Cell& cell = cell_of(value);
  if (cell.source != 0) return store_->source(cell);
  if (!may_go_on()) return std::nullopt;
  const auto made = with_room_for<Subject::Node>(
      cell.arity, [&](std::span<Subject::Node> nodes) -> std::optional<Subject::Node> {
        for (std::size_t i = 0; i < nodes.size(); ++i) {
          const std::optional<Subject::Node> child = copy_out(subject, children_of(value)[i]);
          if (!child) return std::nullopt;
          nodes[i] = *child;
        }
        return subject.make((cell.flags & cells::labelled) != 0 ? store_->label(cell) : node_over(cell, {}),
                            nodes);
      });
  if (made) store_->keep_source(cell, *made);
  return made;
}

}  // namespace hoist::pack::general
