#include "hoist/linalg/strategy.hpp"

#include <mutex>
#include <unordered_map>

#include "graph.hpp"
#include "hoist/linalg/errors.hpp"
#include "hoist/linalg/natives.hpp"

namespace hoist::linalg {
namespace detail {

/// A strategy, and the plans that it has made lately.
class Optimiser {
 public:
  Optimiser(Strategy<Term> strategy, RunOptions options)
      : strategy_(std::move(strategy)),
        options_(std::move(options)),
        caches_(strategy_.properties().pure && options_.observers.empty()) {}

  std::shared_ptr<const Plan> plan(const StageTerm& written, const Node& root) {
    if (const std::scoped_lock lock(mutex_); caches_) {
      if (const auto found = plans_.find(written.term); found != plans_.end()) return found->second;
    }
    ++thread_work().optimisations;
    const RewriteResult<Term> result = hoist::run(strategy_, written.term, options_);
    if (!result) throw Error("the strategy gave no plan: " + result.failure().message());
    auto plan = std::make_shared<const Plan>(
        make_plan(*result, written.inputs, root.shape, root.operation == Operation::lu));
    if (const std::scoped_lock lock(mutex_); caches_ && written.term.size() <= most_cached_nodes) {
      cached_nodes_ += written.term.size();
      if (cached_nodes_ > most_cached_nodes) {
        plans_.clear();
        cached_nodes_ = written.term.size();
      }
      plans_.emplace(written.term.share(), plan);
    }
    return plan;
  }

 private:
  static constexpr std::size_t most_cached_nodes = 1 << 16;

  Strategy<Term> strategy_;
  RunOptions options_;
  bool caches_;
  std::mutex mutex_;
  std::unordered_map<Term, std::shared_ptr<const Plan>> plans_;
  std::size_t cached_nodes_ = 0;
};

namespace {

thread_local Optimiser* chosen_optimiser = nullptr;

Optimiser& default_optimiser() {
  // Never freed: another static's destructor may still read a matrix.
  static auto* const optimiser = new Optimiser(pack::Library(registry()).strategy("linalg.planMatrices"), {});
  return *optimiser;
}

}  // namespace

std::shared_ptr<const Plan> optimised_plan(const StageTerm& written, const Node& root) {
  return (chosen_optimiser != nullptr ? *chosen_optimiser : default_optimiser()).plan(written, root);
}

}  // namespace detail

pack::Registry registry() {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> embedded = {
#include "linalg_packs.inc"
  };
  pack::Registry packs;
  for (const auto& [file, text] : embedded) {
    packs.add_pack(std::string(file.substr(0, file.find('.'))), std::string(text));
  }
  register_natives(packs);
  return packs;
}

Term to_term(const Matrix& matrix) { return detail::cut_stage(*detail::Access::node(matrix)).term; }

UseStrategy::UseStrategy(Strategy<Term> strategy, RunOptions options)
    : optimiser_(std::make_unique<detail::Optimiser>(std::move(strategy), std::move(options))),
      outer_(std::exchange(detail::chosen_optimiser, optimiser_.get())) {}

UseStrategy::~UseStrategy() { detail::chosen_optimiser = outer_; }

}  // namespace hoist::linalg
