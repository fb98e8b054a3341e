#include "applier.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "hoist/match/detail/attempt.hpp"

namespace hoist::egraph {

namespace matching = pack::matching;

Applier::Applier(const PreparedRule& rule, Egraph& egraph, bool is_reference)
    : rule_(rule), egraph_(egraph), is_reference_(is_reference) {
  if (is_reference || !rule.is_plain) return;
  std::vector<std::uint32_t> watched;
  if (rule.cut && !egraph.host && egraph.complete == nullptr) {
    for (const Premise& premise : rule.cut->premises) {
      answers_.emplace_back(premise, egraph);
      watched.insert(watched.end(), premise.inputs.begin(), premise.inputs.end());
    }
    left_.emplace(rule.compiled, watched, egraph.operators);
    right_.emplace(*rule.cut, left_->row_size(), egraph.operators);
  } else {
    watched.resize(rule.searched().variables.size());
    std::iota(watched.begin(), watched.end(), 0);
    left_.emplace(rule.searched(), watched, egraph.operators);
  }
}

bool Applier::apply(std::uint64_t most) {
  most_ = most;
  applications_ = nodes_ = searched_matches_ = 0;
  const bool is_complete = right_ ? apply_in_batches()
                           : left_
                               ? left_->search(scope(), [this](const Id* row) { return apply_to_row(row); })
                               : apply_everywhere();
  if (egraph_.context.stopped()) throw Stopped();
  if (is_complete && !is_reference_) since_ = egraph_.snapshot.epoch() + 1;
  return is_complete;
}

PlainPattern::Scope Applier::scope() const {
  return {egraph_.operators, egraph_.snapshot, egraph_.representatives,
          egraph_.changes,   egraph_.pulse,    since_};
}

bool Applier::account(std::uint64_t applications, Id size_before) {
  applications_ += applications;
  nodes_ += egraph_.graph.size() - size_before;
  if (applications != 0) {
    egraph_.context.note(rule_.name);
    if (!egraph_.context.spend(applications)) return false;
  }
  // Under laws, a class can have very many matches that add nothing, and each is dear.
  constexpr std::uint64_t matches_for_one = 8;
  if (!left_) ++searched_matches_;
  return egraph_.has_room() && std::max(applications_, searched_matches_ / matches_for_one) < most_;
}

bool Applier::apply_in_batches() {
  const std::size_t matched = left_->row_size();
  const std::size_t width = right_->row_size();
  const std::span<const Epoch> changes =
      answers_.empty() ? std::span<const Epoch>() : egraph_.changes.within(0, Changes::Of::terms);
  std::vector<Id> rows;
  std::size_t filled = 0;
  std::size_t full = 0;
  Id size_before = egraph_.graph.size();
  const bool is_complete = left_->search(scope(), [&](const Id* row) {
    if (full == 0) {
      // Near the limit on nodes, a whole batch would go far past it.
      const std::size_t room = egraph_.most_nodes - std::min(egraph_.most_nodes, egraph_.graph.node_count());
      const std::size_t made = right_->node_count() + rule_.cut->holes.size() + 1;
      full = width * std::clamp<std::size_t>(room / made, 1, PlainRight::most_rows);
      rows.resize(full);
    }
    for (const auto& [first, second] : rule_.cut->distinct) {
      if (row[first] == row[second]) return true;
    }
    for (Answers& answers : answers_) {
      if (!answers.hold(row, changes, rows.data() + filled + matched)) return true;
    }
    for (std::size_t column = 0; column < matched; ++column) rows[filled + column] = row[column];
    if ((filled += width) < full) return true;
    filled = full = 0;
    const bool goes_on = apply_batch(rows, size_before);
    size_before = egraph_.graph.size();
    return goes_on;
  });
  if (filled != 0) apply_batch(std::span(rows).first(filled), size_before);
  return is_complete;
}

bool Applier::apply_batch(std::span<Id> rows, Id size_before) {
  Graph& graph = egraph_.graph;
  right_->build(graph, rows);
  std::uint64_t applications = 0;
  for (std::size_t start = 0, width = right_->row_size(); start < rows.size(); start += width) {
    const Id* row = &rows[start];
    if (!graph.unite(left_->root(row), right_->result(row))) continue;
    ++applications;
    if (egraph_.explainer) explain_row(row);
  }
  return account(applications, size_before);
}

template <class Variable>
Id Applier::ground_of(const Id* row, const Variable& variable) {
  return left_->fold<Id>(
      row, egraph_.snapshot, variable, [this](const Member& member, std::span<Id> children) {
        return egraph_.explainer->terms().add(member.op, children, egraph_.graph.binder_name(member.node));
      });
}

std::optional<pack::Subject::Node> Applier::finish_row(const Id* row) {
  bindings_.resize(rule_.compiled.variables.size());
  for (const std::uint32_t slot : left_->slots()) bindings_[slot] = egraph_.subject.at(row[slot], 0);
  return matching::finish(rule_.compiled, egraph_.subject, bindings_);
}

Id Applier::ground_of_bindings(const Id* row) {
  return ground_of(row, [&](std::uint32_t slot) { return egraph_.subject.ground(bindings_[slot]); });
}

void Applier::note(Id from, Id to) {
  Explainer& explainer = *egraph_.explainer;
  Explainer::Equation equation{&rule_, from, to, egraph_.snapshot.epoch()};
  const bool needs_members =
      !left_ && !applies_to_terms() && !egraph_.host && !explainer.is_instance(equation);
  equation.evidence = needs_members ? egraph_.subject.evidence_with_members() : egraph_.subject.evidence();
  if (rule_.cut && !applies_to_terms()) equation.sides = &*rule_.cut;
  explainer.note(equation);
}

void Applier::explain_row(const Id* row) {
  if (!answers_.empty()) {
    // An answer does not keep the terms that its facts came from.
    const ClassSubject::Attempt attempt(egraph_.subject);
    const std::optional<pack::Subject::Node> result = finish_row(row);
    if (egraph_.context.stopped()) throw Stopped();
    if (!result) throw std::logic_error("a condition of '" + rule_.source->name + "' is not pure");
    const Id from = ground_of_bindings(row);
    return note(from, egraph_.subject.ground(*result));
  }
  Graph& terms = egraph_.explainer->terms();
  std::vector<Id> grounds(right_->row_size());
  for (const std::uint32_t slot : left_->slots())
    grounds[slot] = egraph_.representatives.ground(row[slot], terms);
  const Id from = ground_of(row, [&](std::uint32_t slot) { return grounds[slot]; });
  right_->build(terms, grounds);
  note(from, right_->result(grounds.data()));
}

std::uint64_t Applier::reads() const {
  const hoist::detail::Reads& counts = hoist::detail::state_of(egraph_.context).reads;
  return counts.scope + counts.position;
}

bool Applier::has_misread(Id root) {
  return rule_.reads_context && egraph_.has_own_scopes && reads() != reads_before_ &&
         egraph_.representatives.term(root).loose() != 0;
}

template <class Ground>
bool Applier::apply_result(Id root, pack::Subject::Node result, const Ground& ground) {
  if (has_misread(root)) return true;
  const Id size_before = egraph_.graph.size();
  const Id made = egraph_.subject.commit(result, root);
  const bool is_news = made != no_id && egraph_.graph.unite(root, made);
  if (is_news && egraph_.explainer) {
    const Id from = ground();
    note(from, egraph_.subject.ground(result));
  }
  return account(is_news ? 1 : 0, size_before);
}

template <class Ground>
bool Applier::apply_to_term(Id root, const Term& term, const Ground& ground) {
  Representatives& representatives = egraph_.representatives;
  bool goes_on = true;
  matching::for_each_result(rule_.compiled, term, [&](const Term& written) {
    const Term result =
        egraph_.complete != nullptr ? (*egraph_.complete)(*rule_.source, term, written) : written;
    if (!result || has_misread(root)) return true;
    const Id size_before = egraph_.graph.size();
    const Id made = egraph_.graph.import(result, egraph_.pulse,
                                         [&](const Term& part) { return representatives.class_of(part); });
    const bool is_news = egraph_.graph.unite(root, made);
    if (is_news && egraph_.explainer) {
      Graph& terms = egraph_.explainer->terms();
      const Id from = ground();
      const Id to = terms.import(result, egraph_.pulse, [&](const Term& part) {
        const Id owner = representatives.class_of(part);
        return owner == no_id ? no_id : representatives.ground(owner, terms);
      });
      note(from, to);
    }
    return goes_on = account(is_news ? 1 : 0, size_before);
  });
  return goes_on;
}

bool Applier::apply_to_row(const Id* row) {
  if (!egraph_.context.poll()) return false;
  reads_before_ = reads();
  Representatives& representatives = egraph_.representatives;
  if (applies_to_terms()) {
    const Term term = left_->fold<Term>(
        row, egraph_.snapshot, [&](std::uint32_t slot) { return representatives.term(row[slot]); },
        [this](const Member& member, std::span<Term> children) {
          return egraph_.operators.make(member.op, children, egraph_.graph.binder_name(member.node));
        });
    return apply_to_term(left_->root(row), term, [&] {
      return ground_of(row, [&](std::uint32_t slot) {
        return representatives.ground(row[slot], egraph_.explainer->terms());
      });
    });
  }
  const ClassSubject::Attempt attempt(egraph_.subject);
  const std::optional<pack::Subject::Node> result = finish_row(row);
  return !result || apply_result(left_->root(row), *result, [&] { return ground_of_bindings(row); });
}

bool Applier::apply_everywhere() {
  bool goes_on = true;
  for_each_start(rule_.searched().left, rule_.depth, since_, egraph_, [&](pack::Subject::Node root) {
    return goes_on = egraph_.context.poll() && apply_at(root);
  });
  return goes_on;
}

bool Applier::apply_at(pack::Subject::Node root) {
  ClassSubject& subject = egraph_.subject;
  const Id owner = ClassSubject::class_of(root);
  const auto ground = [&] { return subject.ground(root); };
  reads_before_ = reads();
  bool goes_on = true;
  matching::for_each_result(rule_.searched(), subject, root, [&](pack::Subject::Node result) {
    if (!applies_to_terms()) return goes_on = egraph_.context.poll() && apply_result(owner, result, ground);
    const Term term = subject.as_term(root);
    if (tried_.contains(term)) return goes_on = egraph_.context.poll();
    goes_on = egraph_.context.poll() && apply_to_term(owner, term, ground);
    if (goes_on && !is_reference_) tried_.insert(term);
    return goes_on;
  });
  return goes_on;
}

}  // namespace hoist::egraph
