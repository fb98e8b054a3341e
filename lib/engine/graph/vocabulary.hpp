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
  [[nodiscard]] std::span<const term::Symbol> attributes() const { return attributes_; }
  /// The symbols that stand without operands in a left side.
  [[nodiscard]] std::span<const term::Symbol> bare_symbols() const { return bare_symbols_; }

 private:
  struct Mention {
    term::Symbol operation;
    term::Symbol attribute;
    std::string rule;
    support::Place place;
  };

  void add(const pack::Rule& rule, const Term& part, bool is_left);
  void add_analyses(const pack::Rule& rule);

  std::vector<Mention> mentions_;
  std::vector<term::Symbol> attributes_;
  std::vector<term::Symbol> bare_symbols_;
  std::vector<const pack::Clauses*> analyses_;
};

}  // namespace hoist::graph
