#pragma once

#include <memory>
#include <span>
#include <vector>

#include "hoist/graph/graph.hpp"
#include "hoist/match/rule.hpp"

namespace hoist::graph {

/// The operations and attributes that some rules name.
class Vocabulary {
 public:
  explicit Vocabulary(std::span<const std::shared_ptr<const pack::Rule>> rules);

  /// Throws `support::InputError` for those that the IR does not know.
  void check(Ir& ir) const;
  [[nodiscard]] std::vector<term::Symbol> operations() const;
  [[nodiscard]] bool names(term::Symbol operation) const;
  [[nodiscard]] std::span<const term::Symbol> attributes() const { return attributes_; }
  /// The symbols that stand without operands in a left side.
  [[nodiscard]] std::span<const term::Symbol> bare_symbols() const { return bare_symbols_; }
  /// An integer in a left side, such as 255, that is the unsigned reading of a negative one: -1, in 8 bits.
  struct Unsigned {
    Term written;
    std::int64_t value;
    std::int64_t width;
  };
  [[nodiscard]] std::span<const Unsigned> unsigned_literals() const { return unsigned_literals_; }

 private:
  struct Mention {
    term::Symbol operation;
    term::Symbol attribute;
    std::string rule;
    support::Place place;
  };

  void add(const pack::Rule& rule, const Term& part, bool is_left);
  void add_unsigned(const Term& literal);
  void add_analyses(const pack::Rule& rule);

  std::vector<Mention> mentions_;
  std::vector<term::Symbol> attributes_;
  std::vector<term::Symbol> bare_symbols_;
  std::vector<Unsigned> unsigned_literals_;
  std::vector<const pack::Clauses*> analyses_;
};

}  // namespace hoist::graph
