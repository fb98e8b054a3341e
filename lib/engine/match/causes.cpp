#include "causes.hpp"

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>

#include "explanation.hpp"
#include "hoist/match/listener.hpp"
#include "hoist/term/printer.hpp"
#include "search.hpp"

namespace hoist::pack::matching {
namespace {

/// An attempt or a call that failed.
struct Cause {
  /// Null for a call.
  const Rule* rule = nullptr;
  CallListener::Callee callee = CallListener::Callee::strategy;
  Site site;
  /// What `fail(…)` said.
  std::string reason;
  /// The failure that led to this one.
  std::shared_ptr<Cause> inner;
  /// Whether a reason stands at the end of that chain, and its length.
  std::pair<bool, std::size_t> weight;
  /// For a call: the attempts in it that failed by themselves.
  std::vector<std::shared_ptr<Cause>> misses;

  /// A chain may be as long as the program is deep.
  ~Cause() {
    while (inner && inner.use_count() == 1) inner = std::exchange(inner->inner, nullptr);
  }
};

class CauseListener final : public CallListener {
 public:
  CauseListener(Context& context, const std::vector<std::string>& scope)
      : levels_(hoist::detail::state_of(context).levels), first_level_(levels_.size()), scope_(scope) {}

  /// The call that made the outermost attempt fail, or null.
  [[nodiscard]] std::shared_ptr<const Cause> cause() const { return last_ ? last_->inner : nullptr; }

  void on_attempt(const Rule& rule, const Term& subject) override { open(subject).rule = &rule; }
  void on_call(Callee callee, const Term& call) override { open(call).callee = callee; }
  void on_reason(const std::string& text) override { open_.back()->reason = text; }
  void on_negation() override { open_.back()->inner.reset(); }
  /// What failed before a step was overcome, or is about another term.
  void on_step(const Step<Term>& /*step*/) override {
    open_.back()->inner.reset();
    open_.back()->misses.clear();
  }

  void on_return(bool succeeded, const Term& /*value*/) override {
    last_ = std::move(open_.back());
    open_.pop_back();
    if (succeeded) {
      last_.reset();
    } else {
      conclude();
    }
    if (open_.empty()) return;
    Cause& caller = *open_.back();
    if (caller.rule != nullptr) {
      caller.inner = last_;
    } else if (last_) {
      add_attempt(caller);
    }
  }

  [[nodiscard]] bool wants(const Function& /*host*/) const override { return true; }
  [[nodiscard]] bool wants_derivation(const Term& call, bool has_value) override {
    return !has_value && !failed_facts_.contains(call);
  }

 private:
  Cause& open(const Term& term) {
    Cause& made = *open_.emplace_back(std::make_shared<Cause>());
    made.site.subterm = term;
    return made;
  }

  void conclude() {
    Cause& failed = *last_;
    if (!failed.reason.empty()) failed.inner.reset();
    failed.weight = failed.inner ? failed.inner->weight : std::pair(!failed.reason.empty(), std::size_t{0});
    ++failed.weight.second;
    if (failed.site.subterm) failed.site.scope = nearest_binders(failed.site.subterm.loose());
    if (failed.rule == nullptr && failed.callee == Callee::analysis)
      last_ = failed_facts_.try_emplace(failed.site.subterm, last_).first->second;
  }

  /// Of the attempts in a call, the one that came deepest counts.
  void add_attempt(Cause& call) const {
    static constexpr std::size_t most_misses = 32;
    if (last_->inner || !last_->reason.empty()) {
      if (!call.inner || call.inner->weight < last_->weight) call.inner = last_;
    } else if (call.misses.size() < most_misses) {
      call.misses.push_back(last_);
    }
  }

  [[nodiscard]] std::vector<std::string> nearest_binders(std::size_t count) const {
    std::vector<std::string> names;
    for (std::size_t level = levels_.size(); level-- > first_level_ && names.size() < count;) {
      if (levels_[level].type != &hoist::detail::type_tag<Term>) continue;
      const Term& parent = *static_cast<const Term*>(levels_[level].parent);
      if (parent.binds(levels_[level].index)) names.emplace_back(parent.name());
    }
    for (auto name = scope_.rbegin(); name != scope_.rend() && names.size() < count; ++name)
      names.push_back(*name);
    std::ranges::reverse(names);
    return names;
  }

  const std::vector<hoist::detail::Level>& levels_;
  std::size_t first_level_;
  const std::vector<std::string>& scope_;
  std::vector<std::shared_ptr<Cause>> open_;
  std::shared_ptr<Cause> last_;
  std::unordered_map<Term, std::shared_ptr<Cause>> failed_facts_;
};

bool applies_at_root(const CompiledRule& rule, const Term& subject, Obstacle* obstacle) try {
  TermNodes nodes;
  Search search(rule, nodes, obstacle);
  return search.find(subject, [&] { return search.has_result(); });
} catch (const GaveUp&) {
  return false;
}

std::string quoted_term(const Site& site) {
  return '`' + term::print(site.subterm, {.scope = site.scope, .limit = 160}) + '`';
}

std::string name_of_attempt(const Cause& call, const Cause& attempt) {
  if (call.callee == CallListener::Callee::strategy) return attempt.rule->name;
  const support::Place& place = attempt.rule->place;
  return place.source ? "the clause at " + place.source->name + ':' + std::to_string(place.line())
                      : "a clause";
}

/// Why a call failed that made no call that failed.
std::string own_failure(const Cause& call) {
  const bool is_strategy = call.callee == CallListener::Callee::strategy;
  std::string failure = quoted_term(call.site) + (is_strategy ? " fails" : " has no value");
  const std::string& reason = call.inner ? call.inner->reason : call.reason;
  if (!reason.empty()) return failure + ": " + reason;
  if (call.callee == CallListener::Callee::host) return failure;
  std::string nearest = is_strategy ? ": no rule of it applies" : ": no clause matches";
  std::size_t furthest = 0;
  for (const std::shared_ptr<Cause>& attempt : call.misses) {
    if (attempt->rule == nullptr || !attempt->site.subterm) continue;
    const CompiledRule rule(*attempt->rule);
    Obstacle obstacle;
    if (applies_at_root(rule, attempt->site.subterm, &obstacle) || obstacle.progress <= furthest) continue;
    // A clause of another shape is no near miss.
    if (!is_strategy && !obstacle.condition && obstacle.reason == NearMiss::Reason::shape) continue;
    furthest = obstacle.progress;
    NearMiss miss{.site = attempt->site};
    explain(rule, obstacle, miss);
    nearest = ": in " + name_of_attempt(call, *attempt) + ", " + miss.message;
  }
  return failure + nearest;
}

}  // namespace

std::vector<std::string> find_causes(const CompiledRule& rule, const Site& site) {
  static constexpr std::size_t most_callers = 5;
  std::shared_ptr<const Cause> outermost;
  {
    CauseListener listener(*Context::current(), site.scope);
    {
      const CallListener::Frame attempt(listener, rule.rule, site.subterm);
      applies_at_root(rule, site.subterm, nullptr);
    }
    outermost = listener.cause();
  }
  std::vector<const Cause*> calls;
  for (const Cause* next = outermost.get(); next != nullptr; next = next->inner.get()) {
    if (next->rule == nullptr) calls.push_back(next);
  }
  if (calls.empty() || Context::current()->stopped()) return {};
  if (calls.size() == 1 && calls[0]->callee == CallListener::Callee::host && calls[0]->reason.empty())
    return {};

  const CallListener::Pause unheard;
  std::vector<std::string> lines = {"the innermost cause: " + own_failure(*calls.back())};
  const auto head = [&](std::size_t index) { return calls[index]->site.subterm.head(); };
  std::size_t skipped = 0;
  for (std::size_t index = calls.size() - 1; index-- > 0;) {
    // Of a recursion, only its two ends tell anything.
    const bool is_middle = index > 0 && head(index - 1) == head(index) && head(index + 1) == head(index);
    if (index > 0 && (is_middle || lines.size() >= most_callers)) {
      ++skipped;
      continue;
    }
    const std::string between = skipped == 0   ? ""
                                : skipped == 1 ? ", by way of 1 more call,"
                                               : ", by way of " + std::to_string(skipped) + " more calls,";
    const Cause& attempt = *calls[index]->inner;
    lines.push_back("  called" + between + " for " + quoted_term(calls[index]->site) +
                    (attempt.rule != nullptr ? " by " + name_of_attempt(*calls[index], attempt) : ""));
    skipped = 0;
  }
  return lines;
}

}  // namespace hoist::pack::matching
