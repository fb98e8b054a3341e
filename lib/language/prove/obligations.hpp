#pragma once

#include <memory>
#include <vector>

#include "execution.hpp"
#include "hoist/verify/detail/tester.hpp"

namespace hoist::pack::proving {

/// One path through a statement. The statement holds on it if `facts` and `goes_wrong` cannot all be true.
struct Obligation {
  struct Leaf {
    term::Symbol name;
    std::optional<Number> number;
    /// It is no literal, or need not be one.
    bool is_open = false;
  };

  std::vector<z3::expr> facts;
  z3::expr goes_wrong;
  /// The term that takes this path, with a pattern variable for each of the leaves.
  Term subject = {};
  std::vector<Leaf> leaves = {};

  [[nodiscard]] soundness::Instance instance(const z3::model& model, bool names_leaves) const;
};

/// The symbol that stands for a rule's parameter.
[[nodiscard]] inline term::Symbol parameter_symbol(const std::string& name) {
  return term::Symbol("parameter " + name);
}

/// Turns the statements of a pack into obligations. Throws `Undecided`.
class Translator {
 public:
  explicit Translator(const soundness::Meanings& meanings) : meanings_(meanings) {}

  /// `rule` is null for a clause. Unless `is_thorough`, a clause does not learn that those before it have
  /// failed, and a function that searches a term is not unfolded. Either way, a proof is a proof.
  [[nodiscard]] std::vector<Obligation> translate(Session& session, const Statement& statement,
                                                  const Rule* rule, bool is_thorough, Grounds& grounds);

 private:
  using Visit = std::function<void(Execution&, std::vector<Obligation>&)>;

  std::vector<Obligation> cover(Session& session, Setting setting, Grounds& grounds, const Visit& visit);
  void infer_shapes(Session& session, const Clauses& analysis);
  void visit_clause(const Statement& statement, bool is_thorough, Execution& run,
                    std::vector<Obligation>& found) const;
  void visit_merge(const Statement& statement, Execution& run, std::vector<Obligation>& found) const;

  const soundness::Meanings& meanings_;
  Shapes shapes_;
  /// Those whose shapes are being found.
  std::vector<const Clauses*> inferring_;
};

}  // namespace hoist::pack::proving
