// How an unknown term takes shape.

#include <algorithm>
#include <utility>

#include "execution.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::proving {
namespace {

std::string key_of(const Term& label, std::size_t arity) {
  const std::string name = label.is(term::Kind::call)   ? std::string(label.name())
                           : label.is(term::Kind::list) ? "[]"
                                                        : term::print(label.with_attributes({}));
  return name + "/" + std::to_string(arity);
}

std::string key_of(Sort sort) { return "<" + std::to_string(static_cast<int>(sort)) + ">"; }

std::string key_of(const Node& node) {
  return node.kind == Node::Kind::literal ? key_of(node.number->sort)
                                          : key_of(node.label, node.children.size());
}

bool contains(Node* whole, const Node* part) {
  whole = Execution::resolved(whole);
  return whole == part ||
         std::ranges::any_of(whole->children, [&](Node* child) { return contains(child, part); });
}

}  // namespace

Execution::Execution(Path& path, const soundness::Meanings& meanings, const Setting& setting, Shapes& shapes,
                     Grounds& grounds)
    : path_(path),
      meanings_(meanings),
      setting_(setting),
      shapes_(shapes),
      grounds_(grounds),
      integers_(setting.bits == 0 ? unbounded_integers(path) : bit_vector_integers(path, setting.bits)),
      arithmetic_(path, *integers_, setting.domain == Domain::reals,
                  [this](const Number& width, bool is_needed) { fix_width(width, is_needed); }) {}

Node* Execution::resolved(Node* node) {
  while (node != nullptr && node->same != nullptr) node = node->same;
  return node;
}

Node* Execution::unknown(std::string position) {
  return &nodes_.emplace_back(Node{.position = std::move(position)});
}

Node* Execution::literal(const std::optional<Number>& number) {
  return number ? &nodes_.emplace_back(Node{.kind = Node::Kind::literal, .number = number}) : nullptr;
}

Node* Execution::tree(const Term& label, std::vector<Node*> children) {
  return &nodes_.emplace_back(
      Node{.kind = Node::Kind::tree, .label = label, .children = std::move(children)});
}

Node* Execution::list(std::vector<Node*> elements) { return tree(Term::list({}), std::move(elements)); }

Node* Execution::call_of(term::Symbol symbol, std::vector<Node*> arguments) {
  return tree(Term::call(symbol), std::move(arguments));
}

Node* Execution::add_parameter(term::Symbol symbol) {
  return parameters_[std::string(symbol.name())] = unknown(std::string(symbol.name()));
}

/// Splits the path. Where the answer is no, it stays no.
bool Execution::may_be(Node* node, const std::string& what) {
  if (!node->excluded.contains(what) && (must_match_ || path_.choose(2) == 0)) return true;
  node->excluded.insert(what);
  return false;
}

bool Execution::is_literal(Node* node, Sort sort) {
  node = resolved(node);
  if (node->kind != Node::Kind::unknown) return node->number && node->number->sort == sort;
  if (setting_.domain == Domain::integers && sort == Sort::floating) return false;
  const Node* value = node->value.value_or(nullptr);
  if (value != nullptr && value->number && value->number->sort != sort) {
    // Its value was taken from the domain too early: a literal may have any sort.
    if (!may_be(node, key_of(sort))) return false;
    if (sort == Sort::truth || value->number->sort == Sort::truth) throw DeadEnd();
    throw Undecided{"a term is tested for its kind of number after its value is used"};
  }
  if (!may_be(node, key_of(sort))) return false;
  node->kind = Node::Kind::literal;
  node->number = value != nullptr ? value->number : arithmetic_.variable(sort);
  owners_.emplace(node->number->value.id(), node);
  return true;
}

bool Execution::has_label(Node* node, const Term& label) {
  node = resolved(node);
  const std::string key = key_of(label, label.arity());
  if (node->number && node->number->sort == Sort::fraction && key == "div/2")
    throw Undecided{"a pattern takes a computed fraction apart"};
  if (node->is_any_arithmetic && label.arity() != 0)
    throw Undecided{"a pattern takes apart a term that a condition has evaluated"};
  if (node->kind != Node::Kind::unknown) return key_of(*node) == key;
  if (!may_be(node, key)) return false;
  node->kind = Node::Kind::tree;
  node->label = label;
  for (std::size_t i = 0; i < label.arity(); ++i) {
    node->children.push_back(
        unknown(node->position.empty() ? "" : node->position + " " + key + "." + std::to_string(i)));
    node->children.back()->is_part = node->is_part || node == root_;
    node->children.back()->origin = node->origin;
  }
  keep_value(std::exchange(node->value, std::nullopt).value_or(nullptr), node);
  return true;
}

void Execution::keep_value(Node* earlier_value, Node* node) {
  if (earlier_value == nullptr) return;
  Node* value = value_of(node);
  if (value == nullptr) throw DeadEnd();
  path_.assume(same_value(earlier_value, value));
}

bool Execution::is_truth(Node* node, bool wanted) {
  return node != nullptr && is_literal(node, Sort::truth) &&
         path_.branch(resolved(node)->number->value) == wanted;
}

bool Execution::equal_unknown(Node* open, Node* other) {
  if (other->kind == Node::Kind::literal && other->number->sort != Sort::fraction) {
    if (!is_literal(open, other->number->sort) || !equal(open, other)) return false;
    // As a constant, it can be a width.
    if (known_integer(*other->number)) open->number = other->number;
    open->value.reset();
    return true;
  }
  if (contains(other, open) || (other->kind == Node::Kind::tree && open->excluded.contains(key_of(*other))))
    return false;
  if (!may_be(open, "the same as " + std::to_string(reinterpret_cast<std::uintptr_t>(other)))) {
    other->excluded.insert("the same as " + std::to_string(reinterpret_cast<std::uintptr_t>(open)));
    return false;
  }
  if (!laws_.empty()) grounds_.laws.insert("*");
  open->same = other;
  other->excluded.insert(open->excluded.begin(), open->excluded.end());
  keep_value(open->value.value_or(nullptr), other);
  return true;
}

bool Execution::equal(Node* a, Node* b) {
  a = resolved(a);
  b = resolved(b);
  if (a == b) return true;
  // Of two unknowns, the one that is part of the subject lives on.
  if (a->kind == Node::Kind::unknown && a->origin != term::Symbol()) return equal_unknown(a, b);
  if (b->kind == Node::Kind::unknown) return equal_unknown(b, a);
  if (a->kind == Node::Kind::unknown) return equal_unknown(a, b);
  const auto has_laws = [&](const Node* node) {
    return node->kind == Node::Kind::tree && node->children.size() == 2 &&
           std::ranges::count(laws_, node->label.symbol(), &Laws::symbol) != 0;
  };
  if (has_laws(a) || has_laws(b)) {
    // Terms that are equal modulo laws have equal values, and no more is known.
    if (path_.choose(2) != 0) return false;
    grounds_.laws.insert("*");
    keep_value(value_of(a), b);
    return true;
  }
  if (key_of(*a) != key_of(*b)) return false;
  if (a->number && !path_.branch(arithmetic_.same_literal(*a->number, *b->number))) return false;
  // `0.0` and `-0.0` are one real number, and two terms.
  if (a->number && a->number->sort == Sort::real && path_.branch(a->number->value == 0) &&
      path_.choose(2) != 0)
    return false;
  for (const auto& [name, value] : a->attributes) {
    const auto other = b->attributes.find(name);
    if (other == b->attributes.end() ? path_.choose(2) != 0 : !equal(value, other->second)) return false;
  }
  if (b->attributes.size() > a->attributes.size() && path_.choose(2) != 0) return false;
  return std::ranges::equal(a->children, b->children, [&](Node* x, Node* y) { return equal(x, y); });
}

/// As in `--sound`, the variables of one instance are all integers or all floats, but for those whose place
/// says otherwise.
Node* Execution::value_of_unknown(Node* node) {
  if (node->origin != term::Symbol()) grounds_.valued.emplace(node->origin.name());
  const auto forced = setting_.sorts.find(node->position);
  if (forced == setting_.sorts.end() && !numbers_) {
    const bool are_integers =
        setting_.domain == Domain::integers || (setting_.domain == Domain::all && path_.choose(2) == 0);
    numbers_ = are_integers ? Sort::integer : arithmetic_.float_sort();
  }
  Node* value = literal(arithmetic_.variable(forced != setting_.sorts.end() ? forced->second : *numbers_));
  owners_.emplace(value->number->value.id(), node);
  return value;
}

std::vector<Node*> Execution::owners_of(const Number& number) const {
  std::vector<Node*> owners;
  for (const z3::expr& part : parts_of({number.value})) {
    if (const auto found = owners_.find(part.id()); found != owners_.end()) owners.push_back(found->second);
  }
  return owners;
}

/// An operation has refused the number. If its sort was only a guess, the guess is mended.
void Execution::demand(const Number& number, Sort sort) {
  const bool is_about_truth = sort == Sort::truth || number.sort == Sort::truth;
  if (number.sort == sort || (is_about_truth && !owners_.contains(number.value.id()))) return;
  for (const Node* owner : owners_of(number)) {
    if (owner->kind != Node::Kind::unknown || !owner->value || (*owner->value)->number->sort == sort)
      continue;
    if (owner->position.empty()) throw Undecided{"it depends on the value of a term that is not known"};
    if (setting_.sorts.contains(owner->position))
      throw Undecided{"a variable is used both as a number and as a truth value"};
    throw NeedsSort{owner->position, sort};
  }
}

void Execution::fix_width(const Number& width, bool is_needed) {
  std::vector<Node*> owners = owners_of(width);
  for (const Node* owner : owners) {
    const Sample* sample = meanings_.sample_for(owner->variable);
    if (sample != nullptr && (is_needed || !sample->is_range) && !setting_.fixed.contains(owner->sample_key))
      throw NeedsSample{owner->variable, owner->sample_key};
  }
}

}  // namespace hoist::pack::proving
