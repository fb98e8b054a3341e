#include "answers.hpp"

#include <utility>

#include "hoist/match/detail/attempt.hpp"

namespace hoist::egraph {

void Answers::grow() {
  constexpr std::size_t most_entries = std::size_t{1} << 18U;
  misses_ = 0;
  if (capacity() == most_entries) return;
  if (!entries_.empty()) mask_ = 2 * mask_ + 1;
  const std::vector<Id> old = std::exchange(entries_, std::vector<Id>(capacity() * width_));
  for (std::size_t start = 0; start < old.size(); start += width_) {
    if (old[start + epoch] != 0)
      std::copy_n(&old[start], width_,
                  entry_for([&](std::size_t input) { return old[start + first_input + input]; }));
  }
}

void Answers::ask(const Id* row, Id* entry) {
  if (!egraph_.context.poll()) throw Stopped();
  misses_ += 4;
  ClassSubject& subject = egraph_.subject;
  const ClassSubject::Attempt attempt(subject);
  const pack::matching::CompiledRule& rule = premise_.compiled.value();
  bindings_.resize(rule.variables.size());
  for (const pack::matching::Pattern& variable : rule.left.children) {
    const Id owner = entry[first_input + variable.position] = row[premise_.inputs[variable.position]];
    bindings_[variable.slot] = subject.at(owner, 0);
  }
  const std::optional<pack::Subject::Node> result = pack::matching::finish(rule, subject, bindings_);
  entry[epoch] = egraph_.snapshot.epoch();
  entry[verdict] = result ? 1 : 0;
  for (std::size_t hole = 0; result && hole < premise_.outputs; ++hole)
    entry[width_ - premise_.outputs + hole] = subject.commit(subject.child(*result, hole), no_id);
}

}  // namespace hoist::egraph
