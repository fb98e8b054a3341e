// Copying terms into the machine, which normalises them, and out again.

#include <algorithm>
#include <unordered_map>

#include "machine.hpp"

namespace hoist::pack::engine {
namespace {

/// Makes the terms of numerals. The machine does not know which of them share their nodes. The first ones
/// share none, since shared subterms print under names; after `unshared_nodes`, all share what they can.
class NumeralTerms {
 public:
  NumeralTerms(const Tags& tags, std::size_t unshared_nodes) : tags_(tags), unshared_nodes_(unshared_nodes) {}

  Term of(Value numeral) {
    const std::uint32_t tag = native::tag_of(numeral);
    const std::size_t count = Tags::zero_of(tag) - numeral;
    const term::Symbol successor = tags_.example(tag).symbol();
    std::vector<Term>& shared = shared_[tag];
    if (shared.empty()) shared.push_back(tags_.example(tag + 1).rebuild({}));
    if (count <= unshared_nodes_) {
      unshared_nodes_ -= count;
      Term term = shared[0];
      for (std::size_t i = 0; i < count; ++i) term = Term::call(successor, {term});
      return term;
    }
    while (shared.size() <= count) shared.push_back(Term::call(successor, {shared.back()}));
    return shared[count];
  }

 private:
  const Tags& tags_;
  std::size_t unshared_nodes_;
  /// By tag and count.
  std::unordered_map<std::uint32_t, std::vector<Term>> shared_;
};

}  // namespace

std::optional<Value> Machine::copy_in(const Term& root) {
  struct Frame {
    const Term* term;
    std::uint32_t next_child;
    bool is_shared;
  };
  std::vector<Frame> frames{{&root, 0, false}};
  std::unordered_map<const void*, std::size_t> places;
  while (!frames.empty()) {
    if (heap_.stack_end() - roots < (heap_.stack_end() - heap_.stack_bottom()) / 2) {
      stop(StopReason::size, "the term is too wide");
      return std::nullopt;
    }
    Frame& frame = frames.back();
    const Term& term = *frame.term;
    if (frame.next_child == 0 && !tags_.can_hold(term)) return std::nullopt;
    if (frame.next_child < term.arity()) {
      const Term& child = term[frame.next_child++];
      const bool is_shared = child.arity() != 0 && child.is_shared();
      if (const auto place = is_shared ? places.find(child.identity()) : places.end();
          place != places.end()) {
        *roots++ = remembered_[place->second];
      } else {
        frames.push_back({&child, 0, is_shared});
      }
      continue;
    }
    if (!reduce_top(term) || !context_.poll()) return std::nullopt;
    if (frame.is_shared) {
      places.emplace(term.identity(), remembered_.size());
      remembered_.push_back(roots[-1]);
    }
    frames.pop_back();
    ++nodes_copied_in_;
  }
  return *--roots;
}

/// Replaces the normal forms of a node's children, on the stack, with that of the node.
bool Machine::reduce_top(const Term& term) {
  Value* const first = roots - term.arity();
  std::uint32_t tag = 0;
  if (term.is(term::Kind::apply) && tags_.example(native::tag_of(*first)).is_symbol()) {
    // Its head has become a symbol, and so the node is a call.
    const Term call = term.with_child(0, tags_.example(native::tag_of(*first)));
    if (!tags_.can_hold(call)) return false;
    tag = tags_.add(call);
    roots = std::copy(first + 1, roots, first);
  } else {
    tag = tags_.add(term);
  }
  const std::uint32_t width = tags_.widths()[tag];
  if (first + width != roots) *roots++ = native::make_value(Tags::moved, term.symbol().id());

  std::optional<Value> normal = native::make_value(tag, 0);
  if (const std::uint32_t function = code_.program->function_of(tag); function != Program::no_function) {
    std::copy(first, roots, &arguments[0]);
    roots = first;
    if (unsettled_steps() >= allowance_ && !try_poll(std::nullopt, function, roots)) return false;
    normal = call(function);
  } else if (const auto numeral = width == 1 ? tags_.numeral(tag, *first) : std::nullopt) {
    normal = numeral;
  } else if (width != 0) {
    if (top + std::size_t{width} > limit && !try_collect(nullptr, nullptr)) return false;
    std::copy(first, roots, heap + top);
    normal = native::make_value(tag, top);
    top += width;
  }
  if (!normal) return false;
  roots = first;
  *roots++ = *normal;
  return true;
}

Term Machine::copy_out(Value root) {
  struct Frame {
    Value value;
    std::uint32_t next_child;
  };
  // The heap is done with, so a node that has been copied is overwritten with the number of its term.
  std::vector<Term> copied;
  std::vector<Term> leaves(tags_.widths().size());
  NumeralTerms numerals(tags_, nodes_copied_in_ + (std::size_t{1} << 14U));
  std::vector<Term> results;
  std::vector<Frame> frames{{root, 0}};
  while (!frames.empty()) {
    Frame& frame = frames.back();
    const std::uint32_t tag = native::tag_of(frame.value);
    const Term& example = tags_.example(tag);
    const std::size_t arity = example.arity();
    Value* node = heap + (native::is_past_heap(frame.value) ? 0 : native::address_of(frame.value));
    if (native::is_past_heap(frame.value)) {
      results.push_back(numerals.of(frame.value));
    } else if (arity == 0) {
      // A rule's own leaf is counted atomically: take a copy of it.
      if (!leaves[tag]) leaves[tag] = example.rebuild({});
      results.push_back(leaves[tag]);
    } else if (frame.next_child == 0 && native::tag_of(node[0]) == Tags::moved) {
      results.push_back(copied[native::address_of(node[0])]);
    } else if (frame.next_child < arity) {
      const Value child = node[frame.next_child++];
      frames.push_back({child, 0});
      continue;
    } else {
      const std::span<Term> children = std::span(results).last(arity);
      Term term;
      if (tags_.widths()[tag] == arity) {
        term = example.rebuild(children);
      } else if (const auto name = term::Symbol::from_id(native::address_of(node[arity])); arity == 1) {
        term = Term::lambda(name, children[0], example.parameter_type());
      } else {
        term = Term::let(name, children[0], children[1]);
      }
      results.resize(results.size() - arity);
      node[0] = native::make_value(Tags::moved, static_cast<std::uint32_t>(copied.size()));
      copied.push_back(term);
      results.push_back(std::move(term));
    }
    frames.pop_back();
  }
  return std::move(results.back());
}

}  // namespace hoist::pack::engine
