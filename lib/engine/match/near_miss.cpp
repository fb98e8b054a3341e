#include "hoist/match/near_miss.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <unordered_set>

#include "causes.hpp"
#include "explanation.hpp"
#include "hoist/core.hpp"
#include "hoist/term/traversal.hpp"
#include "search.hpp"

namespace hoist::pack {
namespace {

/// How many of the pattern's symbols stand in their places, whatever else differs.
std::size_t symbols_in_common(const matching::Pattern& pattern, const Term& subject) {
  using Form = matching::Pattern::Form;
  if (pattern.form == Form::variable || pattern.form == Form::run) return 0;
  if (pattern.form == Form::ground) return pattern.source == subject ? 1 : 0;
  const bool call_as_application = pattern.form == Form::application && subject.is(term::Kind::call);
  std::size_t count = subject.head() == pattern.source.head() ? 1 : 0;
  if (pattern.form == Form::operation || pattern.has_run) return count;
  const std::size_t missing_head = call_as_application ? 1 : 0;
  // Under another symbol only the same shape counts: that is a misspelling, or a variant.
  if (count == 0 && subject.arity() + missing_head != pattern.children.size()) return 0;
  for (const matching::Pattern& child : pattern.children) {
    if (child.position < missing_head || child.position - missing_head >= subject.arity()) continue;
    count += symbols_in_common(child, subject[child.position - missing_head]);
  }
  return count;
}

class MissFinder {
 public:
  MissFinder(const Rule& rule, const NearMissOptions& options) : rule_(rule), options_(options) {}

  /// Walks in preorder, keeping the context in step for the conditions that read it.
  void walk(const Term& root, Context& context) {
    const bool reads_context = std::ranges::any_of(rule_.rule.functions, &Function::reads_context);
    std::unordered_set<const void*> seen;
    Descents descents;
    visit(root);
    for (steps_.push_back({&root, 0}); !steps_.empty() && !context.stopped();) {
      Step& step = steps_.back();
      if (step.next_child == step.parent->arity()) {
        steps_.pop_back();
        if (!descents.empty()) descents.pop_back();
        continue;
      }
      const Term& child = (*step.parent)[step.next_child++];
      if (child.arity() != 0 && child.is_shared() && !seen.insert(child.identity()).second) continue;
      if (reads_context) descents.emplace_back(context, *step.parent, step.next_child - 1);
      if (!is_part_of_sum(*step.parent, child)) visit(child);
      steps_.push_back({&child, 0});
    }
  }

  NearMisses take() { return std::move(found_); }

 private:
  struct Step {
    const Term* parent;
    std::size_t next_child;
  };

  /// Leaves the levels innermost first, also when a condition throws.
  struct Descents : std::deque<Descent<Term>> {
    ~Descents() {
      while (!empty()) pop_back();
    }
  };

  /// Whatever matches in a part of a sum matches in the whole.
  [[nodiscard]] bool is_part_of_sum(const Term& parent, const Term& child) const {
    const Laws* laws = rule_.left.laws;
    return laws != nullptr && laws->associative && parent.is(laws->symbol, 2) && child.is(laws->symbol, 2);
  }

  [[nodiscard]] Site site_of(const Term& subterm) const {
    Site site{{}, subterm, {}};
    for (const Step& step : steps_) {
      site.path.push_back(step.next_child - 1);
      if (step.parent->binds(step.next_child - 1)) site.scope.emplace_back(step.parent->name());
    }
    return site;
  }

  void visit(const Term& subterm) {
    const std::size_t common = symbols_in_common(rule_.left, subterm);
    if (common == 0 && !matching::may_match(rule_, subterm)) return;
    matching::Obstacle obstacle;
    try {
      matching::TermNodes nodes;
      if (matching::Search search(rule_, nodes, &obstacle);
          search.find(subterm, [&] { return search.has_result(); })) {
        if (found_.match_count++ < options_.max_matches) found_.matches.push_back(site_of(subterm));
        return;
      }
    } catch (const matching::GaveUp&) {
      obstacle = {.reason = NearMiss::Reason::limit, .progress = obstacle.progress};
    }
    keep_if_near(subterm, obstacle, common);
  }

  void keep_if_near(const Term& subterm, const matching::Obstacle& obstacle, std::size_t common) {
    // A false condition is nearer than a clash, which is nearer than any difference in shape.
    constexpr std::size_t place_value = 4 * matching::PatternCompiler::max_parts;
    const bool is_shape = obstacle.reason == NearMiss::Reason::shape;
    const std::size_t stage = obstacle.condition ? 2 : is_shape ? 0 : 1;
    const std::size_t score = (stage * place_value + common) * place_value + obstacle.progress;

    std::vector<NearMiss>& misses = found_.misses;
    const auto position = std::ranges::upper_bound(misses, score, std::greater(), &NearMiss::score);
    if (static_cast<std::size_t>(position - misses.begin()) >= options_.max_misses) return;
    NearMiss miss{.site = site_of(subterm), .score = score};
    matching::explain(rule_, obstacle, miss);
    if (obstacle.condition && !obstacle.subject) miss.causes = matching::find_causes(rule_, miss.site);
    misses.insert(position, std::move(miss));
    if (misses.size() > options_.max_misses) misses.pop_back();
  }

  matching::CompiledRule rule_;
  const NearMissOptions& options_;
  std::vector<Step> steps_;
  NearMisses found_;
};

}  // namespace

NearMisses find_near_misses(const std::shared_ptr<const Rule>& rule, const Term& term,
                            const NearMissOptions& options) {
  MissFinder finder(*rule, options);
  const auto walk = [&](const Term& root, Context& context) -> std::optional<Term> {
    const Mute mute(context);
    finder.walk(root, context);
    return std::nullopt;
  };
  static_cast<void>(run(hoist::rule<Term>("whyNot", walk), term, {}));
  return finder.take();
}

}  // namespace hoist::pack
