#include "expansion.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "hoist/term/binders.hpp"

namespace hoist::pack::soundness {
namespace {

class Expander {
 public:
  Expander(const Pack& pack, Random& random) : pack_(pack), random_(random) {
    std::unordered_set<const Pack*> seen;
    collect_samples(pack, seen);
  }

  /// What each variable of one pattern has become: a list for a run.
  using Choices = std::unordered_map<term::Symbol, Term>;

  /// In a sample, `renaming` keeps the variables apart from those of every other draw.
  Term expand(const Term& pattern, Choices& choices, std::size_t depth, bool renaming) {
    if (pattern.is(term::Kind::meta) && pattern.arity() == 0) {
      Term& chosen = choices[pattern.symbol()];
      if (!chosen) chosen = draw(pattern.symbol(), depth, renaming);
      return chosen;
    }
    if (pattern.arity() == 0) return pattern;
    std::vector<Term> children;
    for (const Term& child : pattern.children()) {
      if (!child.is(term::Kind::meta_run)) {
        children.push_back(expand(child, choices, depth, renaming));
        continue;
      }
      Term& run = choices[child.symbol()];
      if (!run) run = draw_run(child.symbol(), depth);
      children.insert(children.end(), run.children().begin(), run.children().end());
    }
    return pattern.rebuild(children);
  }

  /// The same sums, reordered and regrouped at random. The root may gain an operand.
  Term shuffle(const Term& pattern, bool is_root) {
    const auto laws = std::ranges::find(pack_.laws, pattern.symbol(), &Laws::symbol);
    if (!pattern.is(term::Kind::call) || pattern.arity() != 2 || laws == pack_.laws.end()) {
      std::vector<Term> children;
      for (const Term& child : pattern.children()) children.push_back(shuffle(child, false));
      return pattern.rebuild(children);
    }
    std::vector<Term> operands;
    for (const Term& child : pattern.children()) gather(child, *laws, operands);
    if (laws->associative && is_root && random_.one_in(2)) {
      // A copy of an operand has the right type, whatever the operator means.
      Choices apart;
      const Term extra =
          has_body(operands.back()) ? operands.back() : expand(operands.back(), apart, 0, true);
      operands.insert(random_.one_in(2) ? operands.begin() : operands.end(), extra);
    }
    if (laws->unit && random_.one_in(3))
      operands.insert(random_.one_in(2) ? operands.begin() : operands.end(), laws->unit);
    for (std::size_t i = operands.size(); laws->commutative && i > 1; --i) {
      std::swap(operands[i - 1], operands[random_.below(i)]);
    }
    while (operands.size() > 1) {
      const std::size_t i = random_.below(operands.size() - 1);
      operands[i] = Term::call(laws->symbol, {operands[i], operands[i + 1]});
      operands.erase(operands.begin() + static_cast<std::ptrdiff_t>(i) + 1);
    }
    return operands.front();
  }

 private:
  void gather(const Term& operand, const Laws& laws, std::vector<Term>& operands) {
    if (laws.associative && operand.is(laws.symbol, 2)) {
      for (const Term& child : operand.children()) gather(child, laws, operands);
    } else {
      operands.push_back(shuffle(operand, false));
    }
  }

  template <class Test>
  static bool has_part(const Term& term, const Test& test) {
    bool found = false;
    term::for_each_subterm(term,
                           [&](const Term& part, std::uint32_t) { return !(found = found || test(part)); });
    return found;
  }

  static bool has_body(const Term& term) {
    return has_part(term, [](const Term& part) { return part.is(term::Kind::meta) && part.arity() != 0; });
  }

  /// The pack's own samples come first. Each pack is read once, however many import it.
  void collect_samples(const Pack& pack, std::unordered_set<const Pack*>& seen) {
    if (!seen.insert(&pack).second) return;
    for (const Sample& sample : pack.samples) {
      if (sample.choices.arity() != 0) samples_.push_back(&sample);
    }
    for (const Import& import : pack.imports) {
      // A built-in pack's samples would be a surprise under a name that its user happens to choose.
      if (import.pack != nullptr && !import.pack->builtin) collect_samples(*import.pack, seen);
    }
  }

  [[nodiscard]] const Sample* samples_for(term::Symbol name) const {
    const auto found = std::ranges::find_if(samples_, [&](const Sample* sample) {
      return std::ranges::count(sample->variables, name.name()) != 0;
    });
    return found == samples_.end() ? nullptr : *found;
  }

  Term draw(term::Symbol name, std::size_t depth, bool renaming) {
    const Sample* sample = samples_for(name);
    if (sample == nullptr) {
      return Term::meta(renaming ? term::Symbol(std::string(name.name()) + "_" + std::to_string(++renamed_))
                                 : name);
    }
    constexpr std::size_t most_draws = 200;
    if (++draws_ > most_draws) out_of_range("its samples never end");
    const auto is_sampled = [&](const Term& part) {
      return (part.is(term::Kind::meta) || part.is(term::Kind::meta_run)) &&
             samples_for(part.symbol()) != nullptr;
    };
    std::vector<Term> choices;
    for (const Term& choice : sample->choices.children()) {
      if (!is_small_enough(choice) || choice.is(term::Kind::meta_run))
        out_of_range("a sample cannot be used");
      if (depth > 0 || !has_part(choice, is_sampled)) choices.push_back(choice);
    }
    const Term choice = choices.empty() ? random_.pick(sample->choices.children()) : random_.pick(choices);
    Choices inner;
    return expand(choice, inner, depth == 0 ? 0 : depth - 1, true);
  }

  Term draw_run(term::Symbol name, std::size_t depth) {
    std::vector<Term> elements(random_.below(4));
    for (Term& element : elements) element = draw(name, depth, true);
    return Term::list(elements);
  }

  const Pack& pack_;
  Random& random_;
  std::vector<const Sample*> samples_;
  std::size_t renamed_ = 0;
  std::size_t draws_ = 0;
};

}  // namespace

Expansion expand(const Definition& rule, Random& random, std::size_t depth) {
  Expander expander(*rule.pack, random);
  Expander::Choices choices;
  for (const Condition& condition : rule.conditions) {
    // `isMember(?op, [add, mul])` is as good as a sample.
    const Term& test = condition.value;
    if (condition.pattern || test.name() != "isMember" || test.arity() != 2) continue;
    const Term& members = test[1];
    if (!test[0].is(term::Kind::meta) || !members.is(term::Kind::list) || members.arity() == 0) continue;
    const Term member = random.pick(members.children());
    if (member.arity() == 0 && member.loose() == 0 && !member.is(term::Kind::meta_run) &&
        !member.is(term::Kind::meta)) {
      choices[test[0].symbol()] = member;
    }
  }
  const Term left = expander.expand(rule.left, choices, depth, false);
  const Term right = expander.expand(rule.right, choices, depth, false);
  if (!is_small_enough(left) || !is_small_enough(right)) out_of_range("an instance is too large");
  return {rule.pack->laws.empty() ? left : expander.shuffle(left, true), right};
}

}  // namespace hoist::pack::soundness
