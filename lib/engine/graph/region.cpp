#include "region.hpp"

#include <algorithm>

namespace hoist::graph {
namespace {

/// A longer chain is cut into several regions. An operation counts once for each way to it.
constexpr std::size_t most_operations = 64;

bool is_number(const Term& literal) { return literal && !literal.is_symbol(); }

Term root_of(const Term& term) {
  return term.arity() == 0 ? term : Term::call(term.symbol()).with_attributes(term.attributes());
}

}  // namespace

bool Region::may_hold(Ir& ir, const Vocabulary& vocabulary, Value value) {
  const Op op = ir.definition(value);
  return op && vocabulary.names(ir.name(op)) && !ir.literal(value) && !ir.is_phi(op) &&
         ir.result_count(op) == 1 && ir.operand_count(op) != 0 && ir.effects(op) == Effects::none;
}

Region::Region(Editor& editor, GraphSubject& subject, const Vocabulary& vocabulary, Value root,
               bool opens_shared)
    : editor_(editor), ir_(editor.ir()), subject_(subject), attributes_(vocabulary.attributes()) {
  struct Opened {
    Value value;
    bool is_own;
  };
  std::vector<Opened> opened{{root, true}};
  for (std::size_t next = 0; next < opened.size(); ++next) {
    const Opened user = opened[next];
    const Op op = ir_.definition(user.value);
    if (user.is_own) own_.push_back(op);
    for (std::size_t i = 0; i < ir_.operand_count(op); ++i) {
      const Value operand = ir_.operand(op, i);
      if (is_number(ir_.literal(operand))) continue;
      const bool may_open = may_hold(ir_, vocabulary, operand) && opened.size() < most_operations;
      const bool is_shared = may_open && editor_.count_uses(operand, 2) > 1;
      has_shared_leaves_ = has_shared_leaves_ || is_shared;
      if (may_open && (opens_shared || !is_shared)) {
        opened.push_back({operand, user.is_own && !is_shared});
      } else {
        add_leaf(operand);
      }
    }
  }
  term_ = describe(root);
  for (const Opened& each : opened) {
    if (!each.is_own) shared_terms_.insert(describe(each.value));
  }
  values_.erase(term_);
}

void Region::add_leaf(Value value) {
  if (leaf_terms_.contains(value)) return;
  const Term constant = ir_.literal(value);
  const Term number = Term::integer(static_cast<std::int64_t>(leaf_terms_.size()));
  const Term leaf = label_of(value, constant ? constant : Term::call("%"), {Term::call("number", {number})},
                             editor_.use_count(value));
  leaf_terms_.emplace(value, leaf);
  leaf_values_.emplace(leaf, value);
  if (const Op op = ir_.definition(value)) leaf_operations_.push_back(op);
}

Term Region::label_of(Value value, const Term& name, std::vector<Term> own, std::size_t uses) {
  std::erase_if(own, [this](const Term& entry) { return entry.is(common_.type); });
  if (const Term type = ir_.type(value)) own.push_back(Term::call(common_.type, {type}));
  const Term written = name.with_attributes(own);
  own.push_back(Term::call(common_.use_count, {Term::integer(static_cast<std::int64_t>(uses))}));
  for (const term::Symbol attribute : attributes_) {
    if (written.attribute(attribute) || attribute == common_.use_count) continue;
    if (const Term found = subject_.attribute(value.id, attribute))
      own.push_back(Term::call(attribute, {found}));
  }
  Term label = name.with_attributes(own);
  written_labels_.try_emplace(label, written);
  return label;
}

Term Region::describe(Value value) {
  for (const auto* known : {&leaf_terms_, &terms_}) {
    if (const auto found = known->find(value); found != known->end()) return found->second;
  }
  const Op op = ir_.definition(value);
  const Term constant = ir_.literal(value);
  // A number is made again wherever it is needed.
  if (is_number(constant)) return label_of(value, constant, {}, 1);
  if (!op) {
    add_leaf(value);
    return leaf_terms_.at(value);
  }
  std::vector<Term> own = ir_.attributes(op);
  if (ir_.result_count(op) > 1)
    own.push_back(Term::call(common_.result, {subject_.attribute(value.id, common_.result)}));
  const Term label = label_of(value, Term::call(ir_.name(op)), std::move(own), 1);
  std::vector<Term> operands;
  for (std::size_t i = 0; i < ir_.operand_count(op); ++i) operands.push_back(describe(ir_.operand(op, i)));
  Term term = Term::call(label.symbol(), operands).with_attributes(label.attributes());
  terms_.emplace(value, term);
  values_.try_emplace(term, value);
  return term;
}

void Region::read_again(Value root) {
  terms_.clear();
  values_.clear();
  // The root cannot be an operand of what replaces it.
  values_.erase(describe(root));
}

std::size_t Region::operations_for(const Term& term) const {
  std::unordered_set<Term> needed;
  for (std::vector<Term> pending{term}; !pending.empty();) {
    const Term next = std::move(pending.back());
    pending.pop_back();
    if (next.arity() != 0 && !shared_terms_.contains(next) && needed.insert(next).second)
      pending.insert(pending.end(), next.children().begin(), next.children().end());
  }
  return needed.size();
}

pack::Subject::Node Region::draft(const Term& term, bool copies_top) {
  Drafts drafts;
  return draft(term, copies_top, drafts);
}

pack::Subject::Node Region::draft(const Term& term, bool copies_top, Drafts& drafts) {
  if (const auto done = drafts.find(term); done != drafts.end()) return done->second;
  if (const auto leaf = leaf_values_.find(term); leaf != leaf_values_.end()) return leaf->second.id;
  if (const auto known = values_.find(term); known != values_.end() && !copies_top) return known->second.id;
  std::vector<pack::Subject::Node> operands;
  for (const Term& operand : term.children()) operands.push_back(draft(operand, false, drafts));
  const Term label = term.is(term::Kind::list) ? Term::list({}) : root_of(term);
  const auto written = written_labels_.find(label);
  return drafts[term] =
             subject_.make(written != written_labels_.end() ? written->second : label, operands).value_or(0);
}

}  // namespace hoist::graph
