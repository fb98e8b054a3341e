#pragma once

// Runs rules, functions and meanings on terms that are partly unknown. An unknown term takes shape only when
// something looks at it: a pattern or a test then splits the path into one where it fits and one where it
// does not.

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "arithmetic.hpp"
#include "hoist/match/clauses.hpp"
#include "hoist/verify/detail/meanings.hpp"

namespace hoist::pack::proving {

/// A term, or a value. A value is a literal, or a tree if it is data.
struct Node {
  enum class Kind : std::uint8_t { unknown, literal, tree };

  Kind kind = Kind::unknown;
  /// A tree's symbol, string or kind. Its children and attributes do not count.
  Term label = {};
  std::vector<Node*> children = {};
  std::map<std::string, Node*> attributes = {};
  std::optional<Number> number = {};
  /// Set once it has been evaluated; null if it has no value.
  std::optional<Node*> value = {};
  /// Set if it has been found equal to that one.
  Node* same = nullptr;
  /// What an unknown is known not to be.
  std::set<std::string> excluded = {};
  /// The same on every path, for a part of the subject; else empty.
  std::string position = {};
  /// The pattern variable that it is bound to in the statement.
  term::Symbol variable = {};
  /// Tells apart the wildcards that share one sample.
  std::string sample_key = {};
  /// The function that gave it, or a term around it, if that was not unfolded.
  term::Symbol origin = {};
  /// It is a proper part of the term that a clause is being proved for.
  bool is_part = false;
  /// It stands for all compound arithmetic over literals, so its own form says nothing.
  bool is_any_arithmetic = false;
};

/// What an earlier attempt has shown to be needed.
struct Setting {
  Domain domain = Domain::all;
  /// With 0, Z3's integers.
  unsigned bits = 0;
  /// Otherwise a function that searches a term gives an unknown.
  bool unfolds = false;
  /// By position. Any other unknown has a number of the domain as its value.
  std::map<std::string, Sort> sorts = {};
  /// The variables that take one choice of their sample.
  std::map<std::string, Term> fixed = {};
};

/// Each is thrown to start again with another `Setting`.
struct NeedsSort {
  std::string position;
  Sort sort;
};
struct NeedsSample {
  term::Symbol variable;
  /// In `Setting::fixed`.
  std::string key;
};
struct NeedsShapes {
  const Clauses* analysis;
};

/// The forms that each analysis's facts have, with `<int>` and the like for what varies.
using Shapes = std::map<const Clauses*, std::vector<Term>>;

/// What a proof rests on, over all its paths.
struct Grounds {
  /// The analyses whose claims it assumes.
  std::set<std::string> claims;
  /// The symbols whose laws it relies on; `*` for all.
  std::set<std::string> laws;
  /// "?w in [8, 16]", by variable.
  std::map<std::string, std::string> samples;
  /// The functions whose results it takes as unknown.
  std::set<std::string> opaque;
  /// The same, of the pack's own functions.
  std::set<std::string> choices;
  /// Those of either whose results it takes to have a value.
  std::set<std::string> valued;
};

class Execution {
 public:
  Execution(Path& path, const soundness::Meanings& meanings, const Setting& setting, Shapes& shapes,
            Grounds& grounds);

  [[nodiscard]] Path& path() const { return path_; }
  [[nodiscard]] Node* unknown(std::string position = {});
  [[nodiscard]] Node* list(std::vector<Node*> elements);
  [[nodiscard]] Node* call_of(term::Symbol symbol, std::vector<Node*> arguments);
  /// The symbol stands for a parameter of the rule.
  Node* add_parameter(term::Symbol symbol);

  /// The rule's result, or null. With `is_statement`, the subject becomes whatever the left side stands for.
  [[nodiscard]] Node* apply(const Rule& rule, Node* subject, bool is_statement = false);
  /// The result of the first rule that has one.
  [[nodiscard]] Node* apply_first(std::span<const std::shared_ptr<const Rule>> rules, Node* subject);
  /// Null if it has none.
  [[nodiscard]] Node* value_of(Node* term);
  [[nodiscard]] z3::expr same_value(Node* a, Node* b);

  /// From now on `analysis` is being proved on `root`, so claims are assumed only where induction allows.
  void begin_induction(const Clauses& analysis, Node* root);
  /// From now on no claim is assumed.
  void forget_claims() { assumes_claims_ = false; }
  [[nodiscard]] Node* fact(const Clauses& analysis, Node* term);
  void set_fact(const Clauses& analysis, Node* term, Node* fact) {
    facts_[{&analysis, resolved(term)}] = fact;
  }
  /// Any fact that the analysis might give, or null for none.
  [[nodiscard]] Node* any_fact(const Clauses& analysis);
  /// Nothing if a fact is missing, or the claim's conditions fail. False if it has no value.
  [[nodiscard]] std::optional<z3::expr> claimed(const soundness::Claim& claim, Node* value,
                                                const std::vector<Node*>& facts);
  [[nodiscard]] static Term shape_of(Node* fact, std::size_t depth = 0);

  [[nodiscard]] static Node* resolved(Node* node);

 private:
  struct Frame {
    const Rule& rule;
    std::vector<std::pair<term::Symbol, Node*>> bindings = {};
  };
  /// Where a part stands, which decides what a call there means. It follows the matcher's builder.
  enum class Place : std::uint8_t { data, clause, condition, computed };
  /// The rest of a match. If it fails, the next way to match is tried.
  using Next = std::function<bool()>;
  using Scope = std::vector<Node*>;
  class Nesting;

  // unknowns.cpp
  Node* literal(const std::optional<Number>& number);
  Node* literal(bool truth) { return literal(truth_of(path_.context().bool_val(truth))); }
  Node* tree(const Term& label, std::vector<Node*> children);
  bool may_be(Node* node, const std::string& what);
  bool is_literal(Node* node, Sort sort);
  bool is_number(Node* node) {
    return is_literal(node, Sort::integer) || is_literal(node, arithmetic_.float_sort());
  }
  bool has_label(Node* node, const Term& label);
  bool is_truth(Node* node, bool wanted);
  bool equal(Node* a, Node* b);
  bool equal_unknown(Node* open, Node* other);
  void keep_value(Node* earlier_value, Node* node);
  Node* value_of_unknown(Node* node);
  std::vector<Node*> owners_of(const Number& number) const;
  void demand(const Number& number, Sort sort);
  void fix_width(const Number& width, bool is_needed);

  // matching.cpp
  bool match(const Term& pattern, Node* node, Frame& frame, const Next& next);
  bool match_shape(const Term& pattern, Node* node, Frame& frame, const Next& next);
  bool match_all(std::span<const Term> patterns, std::span<Node* const> nodes, Frame& frame,
                 const Next& next);
  bool match_variable(term::Symbol name, Node* node, Frame& frame, const Next& next);
  bool match_head(const Term& pattern, Node* node, Frame& frame, const Next& next);
  void apply_sample(term::Symbol name, std::string key, Node* node, Frame& frame);
  void evaluate_early(const Rule& rule, Node* subject);
  bool passes(const Term& test, Node* node, Frame& frame);
  bool meet_conditions(std::size_t first, Frame& frame, const Next& next);

  // conditions.cpp
  Node* build(const Term& part, Frame& frame, Place place);
  Node* build_call(const Term& call, Frame& frame, Place place);
  Node* build_branches(const Term& call, Frame& frame);
  Node* call(const Function& function, const std::vector<Node*>& arguments);
  std::optional<Node*> call_standard(const Function& function, const std::vector<Node*>& arguments);
  Node* call_opaque(const Function& function, const std::vector<Node*>& arguments);
  bool searches(const Clauses& function, std::vector<const Clauses*>& callers) const;
  Node* connect(term::Symbol connective, const std::vector<Node*>& operands);
  Node* operate(term::Symbol name, Node* a, Node* b);
  std::optional<Number> number_in(Node* node, bool exactly);

  // values.cpp
  Node* evaluate(const Term& body, Scope& scope, bool standard);
  Node* evaluate_call(const Term& call, Scope& scope, bool standard);
  Node* mean(const Node& call, std::vector<Node*> arguments, bool standard);
  Node* compute(const matching::ScalarOperation& operation, Node* a, Node* b);
  Node* as_data(Node* node);
  std::optional<bool> decide(Node* value);

  // analyses.cpp
  bool may_assume(const Clauses& analysis, const Node* term) const;
  bool reaches(term::Symbol from, term::Symbol to, std::set<std::string_view>& seen) const;
  Node* of_shape(const Term& shape);

  Path& path_;
  const soundness::Meanings& meanings_;
  const Setting& setting_;
  Shapes& shapes_;
  Grounds& grounds_;
  std::unique_ptr<Integers> integers_;
  Arithmetic arithmetic_;
  std::deque<Node> nodes_;
  std::map<std::string, Node*, std::less<>> parameters_;
  /// The part of the subject that each of the solver's unknowns is the value of, by its id.
  std::map<unsigned, Node*> owners_;
  std::map<std::pair<const Clauses*, Node*>, Node*> facts_;
  std::map<std::pair<const Function*, std::vector<Node*>>, Node*> opaque_calls_;
  std::span<const Laws> laws_;
  /// The sort of the unknowns' numbers, once it is chosen.
  std::optional<Sort> numbers_;
  std::optional<matching::Dialect> dialect_;
  const Clauses* inducted_ = nullptr;
  Node* root_ = nullptr;
  bool assumes_claims_ = true;
  /// The statement's own left side is being matched, so a path on which it fails is of no use.
  bool must_match_ = false;
  std::size_t sampled_wildcards_ = 0;
  std::size_t depth_ = 0;
  std::size_t meaning_depth_ = 0;
  /// How many of the matches under way have an alternative if they fail.
  std::size_t alternatives_ = 0;
};

/// Guards against recursion that only unknown data would end.
class Execution::Nesting {
 public:
  Nesting(std::size_t& depth, std::string_view name) : depth_(depth) {
    constexpr std::size_t deepest = 24;
    if (depth == deepest) throw Undecided{"`" + std::string(name) + "` recurses on what is not known"};
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  std::size_t& depth_;
};

}  // namespace hoist::pack::proving
