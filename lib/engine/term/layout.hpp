#pragma once

// What follows a node's children in memory.

#include <cstdint>
#include <string>
#include <vector>

#include "hoist/term/term.hpp"

namespace hoist::term::detail {

/// The payload of a lambda, a let, a local and a pattern variable.
struct Named {
  Symbol name;
  /// Tells locals apart.
  std::uint64_t serial;
  Term type;
};

struct BigInteger {
  bool negative;
  std::vector<std::uint64_t> limbs;
};

constexpr bool has_name(Kind kind) {
  return kind == Kind::lambda || kind == Kind::let || kind == Kind::local || kind == Kind::meta ||
         kind == Kind::meta_run;
}

constexpr std::size_t payload_slots(std::uint32_t head) {
  if (head >= Symbol::first_id) return 0;
  const auto kind = static_cast<Kind>(head);
  if (has_name(kind)) return sizeof(Named) / sizeof(std::uint64_t);
  if (kind == Kind::string) return (sizeof(std::string) + sizeof(std::uint64_t) - 1) / sizeof(std::uint64_t);
  if (kind == Kind::big_integer)
    return (sizeof(BigInteger) + sizeof(std::uint64_t) - 1) / sizeof(std::uint64_t);
  return kind == Kind::integer || kind == Kind::real || kind == Kind::variable || kind == Kind::form ? 1 : 0;
}

struct Access {
  static Node* node(const Term& term) { return term.node_; }
  static Node* release(Term& term) { return std::exchange(term.node_, nullptr); }
  static Term adopt(Node* node) {
    Term term;
    term.node_ = node;
    return term;
  }
};

inline Term* children_of(Node* node) { return reinterpret_cast<Term*>(node + 1); }

/// The list of the attributes of a node that has some.
inline Term& attributes_of(Node* node) { return children_of(node)[node->arity + payload_slots(node->head)]; }

template <class Payload>
Payload& payload_of(Node* node) {
  return *reinterpret_cast<Payload*>(children_of(node) + node->arity);
}

template <class Payload>
const Payload& payload_of(const Term& term) {
  return payload_of<Payload>(Access::node(term));
}

}  // namespace hoist::term::detail
