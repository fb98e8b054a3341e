// `norm` of a choice of rules on a term, for a run that nobody observes.

#include <algorithm>
#include <limits>
#include <vector>

#include "compiled_rules.hpp"
#include "hoist/support/detail/large_vector.hpp"
#include "hoist/term/detail/make.hpp"

namespace hoist::pack {
namespace {

/// Makes the steps of `hoist::detail::Normaliser`, whose comments explain horizons and credit, in the same
/// order. It differs in how it holds the term: the nodes above a step are copied once, and from then on are
/// changed in place. Their hashes and sizes are brought up to date when a rule is to see them.
class TermNormaliser {
 public:
  TermNormaliser(const RuleSet::Compiled& rules, const Strategy<Term>& once, Context& context)
      : rules_(rules),
        code_(rules.step_code()),
        once_(once),
        context_(context),
        memo_(context, true),
        positions_(rules.positions.size()),
        max_depth_(std::min<std::size_t>(context.max_depth(), nowhere / 2)) {}
  TermNormaliser(const TermNormaliser&) = delete;
  TermNormaliser& operator=(const TermNormaliser&) = delete;
  ~TermNormaliser() {
    frames_.clear();
    SpareFrames::give(std::move(frames_));
  }

  // In a large unit GCC stops inlining even the smallest functions, unless it is told to.
  [[gnu::flatten]] Outcome<Term> run(const Term& root) {
    root_ = root;
    top_->node = &root_;
    if (!context_.poll() || !settle(attempt_aside(root_))) return Status::stopped;
    while (true) {
      Frame& frame = *top_;
      if (frame.index < frame.node->arity()) {
        if (!visit_child(frame)) return Status::stopped;
      } else if (level_ > 0) {
        close(frame);
      } else {
        refresh_down_to(0);
        return frame.shallowest_step == nowhere ? Status::unchanged : Outcome<Term>(std::move(root_));
      }
    }
  }

 private:
  using Level = std::uint32_t;
  using Memo = hoist::detail::Memo<Term>;

  static constexpr Level nowhere = std::numeric_limits<Level>::max();

  struct Frame {
    /// Where its parent holds it.
    const Term* node = nullptr;
    /// The node that it is a copy of, which has the same children from `index` on.
    Term original = {};
    std::uint32_t index = 0;
    Level horizon = 0;
    Level shallowest_step = nowhere;
    /// Only small differences of visits matter.
    std::uint8_t visits_before = 0;
    bool again = false;
    /// It came as a shared node, which is the last of `keys_`.
    bool shared = false;
    bool repeated = false;
  };

  using Frames = support::detail::LargeVector<Frame>;

  /// A thread's last stack. The page faults of a new one would cost as much as the steps in a deep term.
  class SpareFrames {
   public:
    static Frames take() { return is_gone ? Frames() : std::exchange(own(), {}); }
    static void give(Frames frames) {
      constexpr std::size_t most_bytes = std::size_t{8} << 20U;
      if (!is_gone && frames.capacity() * sizeof(Frame) <= most_bytes) own() = std::move(frames);
    }
    ~SpareFrames() { is_gone = true; }

   private:
    static Frames& own() {
      thread_local SpareFrames spare;
      return spare.frames_;
    }

    /// The destructor of a static may still run a strategy.
    static inline thread_local bool is_gone = false;
    Frames frames_;
  };

  static std::int64_t credit_for(const Frame& frame) {
    return frame.repeated ? -1 : hoist::detail::credit_for_new_work;
  }

  /// Makes a step, unless there is none or the run stops. If it gives a part of the node, `node` moves there;
  /// any other result goes into `built`.
  HOIST_INLINE bool step(const Term*& node, Term& built) {
    const Term** children = positions_.data();
    children[engine::Positions::above_root] = node;
    bool is_made = false;
    code_.packed.match(
        children, [&](std::uint32_t index) __attribute__((always_inline)) {
          const matching::IndexedRule& rule = code_.rules[index];
          if (const Term* part = rule.projected(children)) {
            is_made = context_.fire(rules_.names[index]);
            node = part;
            return true;
          }
          built = rule.apply(children);
          if (context_.stopped()) [[unlikely]] {
            static_cast<void>(context_.miss(rules_.names[index], *node));  // so that the stop names this rule
            return true;
          }
          is_made = built && context_.pay_for(rules_.names[index], *node, built);
          return static_cast<bool>(built);
        });
    return is_made;
  }

  /// The result of a step, or null.
  HOIST_INLINE Term attempt(const Term& node) {
    const Term* part = &node;
    Term built;
    if (!step(part, built)) return {};
    return built ? std::move(built) : Term(*part);
  }
  [[gnu::noinline, gnu::flatten]] Term attempt_aside(const Term& node) { return attempt(node); }
  [[nodiscard]] bool has_rules(const Term& node) const { return depth_for(node) != 0; }
  [[nodiscard]] Depth depth_for(const Term& node) const {
    return node.head() < depths_.size() ? depths_[node.head()] : rules_.depth_of_any_head;
  }

  /// Nodes of one size mostly lie in the order in which they were made, which is that of this walk.
  HOIST_INLINE static void fetch_beyond(const Term& node) {
    constexpr std::size_t bytes_ahead = 768;
    __builtin_prefetch(static_cast<const char*>(node.identity()) + bytes_ahead);
  }

  /// False if the run has stopped, as for `settle`.
  HOIST_INLINE bool visit_child(Frame& parent) {
    const Term& child = (*parent.node)[parent.index];
    fetch_beyond(child);
    credit_ += credit_for(parent);
    ++visits_;
    const bool may_step = has_rules(child);
    if (!may_step && child.arity() == 0) {
      ++parent.index;
      return true;
    }
    if (!context_.poll()) return false;
    if (term::detail::has_more_owners_than(child, parent.original ? 2 : 1)) return visit_shared(child);
    if (!may_step) {
      __builtin_prefetch(child.children().back().identity());
      push(child);
      return level_ < max_depth_ || stop_at_depth();
    }
    if (child.arity() != 0) {
      fetch_beyond(child[0]);
      fetch_beyond(child.children().back());
    }
    Term result = attempt(child);
    if (result && result.arity() == 0 && !has_rules(result) && is_blind_to(parent, level_ + 1)) {
      credit_ += credit_for(parent);
      parent.shallowest_step = std::min(parent.shallowest_step, level_ + 1);
      writable(level_ + 1) = std::move(result);
      ++parent.index;
      return true;
    }
    push(child);
    return settle(std::move(result));
  }

  [[gnu::noinline]] bool visit_shared(const Term& child) {
    const Memo::Entry* entry = memo_.find(child);
    if (entry != nullptr && fits_here(*entry)) {
      reuse(*entry);
      return true;
    }
    Term result = entry != nullptr && credit_ <= 0 ? *entry->result : attempt_aside(child);
    if (!result && child.arity() == 0) {
      ++top_->index;
      return !context_.stopped();
    }
    keys_.push_back(child);
    push(child);
    top_->shared = true;
    top_->repeated = top_->repeated || entry != nullptr;
    return settle(std::move(result));
  }

  HOIST_INLINE void push(const Term& child) {
    if (frames_.size() == frames_.capacity()) [[unlikely]]
      make_room();
    const Frame& parent = *top_;
    top_ = &frames_.emplace_back(Frame{.node = &child,
                                       .horizon = parent.horizon,
                                       .visits_before = static_cast<std::uint8_t>(visits_ - 1),
                                       .again = parent.again,
                                       .repeated = parent.repeated});
    ++level_;
  }

  /// Room costs nothing until it is used, but each move does.
  [[gnu::noinline]] void make_room() {
    frames_.reserve(std::min(std::max<std::size_t>(64, 16 * frames_.size()), max_depth_ + 2));
    top_ = &frames_.back();
  }

  [[gnu::cold]] bool stop_at_depth() {
    context_.stop(StopReason::depth, hoist::detail::program_is_too_deep);
    return false;
  }

  /// Whether no step at this level, just below the frame, can matter to it or to those above it.
  static bool is_blind_to(const Frame& parent, Level level) {
    return parent.horizon <= level && !Traversal<Term>::may_reshape(*parent.node, parent.index);
  }

  [[nodiscard]] bool fits_here(const Memo::Entry& entry) const {
    if (!entry.result) return true;
    if (entry.shallowest_step == 0 && reshapes(*top_, *entry.result)) return false;
    return top_->horizon <= level_ + 1 + entry.shallowest_step;
  }

  void reuse(const Memo::Entry& entry) {
    Frame& parent = *top_;
    if (entry.result) {
      const Level level = level_ + 1;
      const auto step = static_cast<Level>(std::min<std::size_t>(level + entry.shallowest_step, nowhere - 1));
      parent.shallowest_step = std::min(parent.shallowest_step, step);
      writable(level) = *entry.result;
    }
    ++parent.index;
  }

  static bool reshapes(const Frame& parent, const Term& child) {
    return Traversal<Term>::may_reshape(*parent.node, parent.index, child);
  }

  /// Takes the result of an attempt on the top node, and makes all the steps that follow there and above.
  HOIST_INLINE bool settle(Term result) {
    if (result) make_steps(std::move(result));
    if (context_.stopped()) return false;
    if (top_->node->arity() == 0) return true;
    set_horizon(*top_, level_);
    return level_ < max_depth_ || stop_at_depth();
  }

  [[gnu::noinline, gnu::flatten]] void make_steps(Term result) {
    do {
      credit_ += credit_for(*top_);
      Term& node = replace(std::move(result));
      if (level_ == 0 || is_blind_to(top_[-1], level_)) return repeat_unseen(node, level_);
      if (!cycles_.advance(context_, node, level_)) return;
      result = retry_ancestors();
      if (!result && !context_.stopped() && has_rules(node)) result = attempt_aside(node);
    } while (result);
  }

  /// No ancestor can tell what becomes of this node.
  HOIST_INLINE void repeat_unseen(Term& node, Level level) {
    const std::int64_t credit = credit_for(*top_);
    while (cycles_.advance(context_, node, level) && has_rules(node)) {
      // Steps from a term to a part of it make no cycle, and need only a pointer.
      const Term* part = &node;
      Term built;
      while (step(part, built)) {
        credit_ += credit;
        if (built) break;
      }
      if (!built || context_.stopped()) {
        if (part != &node) node = *part;
        return;
      }
      node = std::move(built);
    }
  }

  HOIST_INLINE void set_horizon(Frame& frame, Level level) {
    frame.horizon = level > 0 ? (&frame)[-1].horizon : 0;
    if (frame.horizon == nowhere) return;
    Depth depth = depth_for(*frame.node);
    if (depth == unbounded) depth = once_.depth_at(*frame.node);
    frame.horizon = depth == unbounded ? nowhere : std::max(frame.horizon, level + static_cast<Level>(depth));
  }

  HOIST_INLINE Term& replace(Term result) {
    while (level_ > 0 && reshapes(top_[-1], result)) {
      result = top_[-1].node->with_child(0, std::move(result));
      pop();
    }
    private_levels_ = std::min(private_levels_, level_);
    Term& node = writable(level_);
    node = std::move(result);
    Frame& frame = *top_;
    frame.node = &node;
    frame.original = {};
    frame.index = 0;
    frame.shallowest_step = level_;
    frame.again = true;
    return node;
  }

  Term retry_ancestors() {
    const Level level = level_;
    Level ancestor = level;
    while (ancestor > 0 && frames_[ancestor - 1].horizon > level) --ancestor;
    refresh_down_to(ancestor);
    for (; ancestor < level && !context_.stopped(); ++ancestor) {
      if (Term result = attempt_aside(*frames_[ancestor].node)) {
        while (level_ > ancestor) pop();
        return result;
      }
      if (rules_.properties.depth == unbounded && frames_[ancestor].horizon != nowhere)
        set_horizon(frames_[ancestor], ancestor);
    }
    return {};
  }

  [[nodiscard]] Term& held_at(Level level) {
    return level == 0 ? root_ : const_cast<Term&>((*frames_[level - 1].node)[frames_[level - 1].index]);
  }

  /// The open node at a level, which nothing else can reach by way of those above it.
  HOIST_INLINE Term& writable(Level level) {
    Frame* frame = frames_.data() + private_levels_;
    Term* node = &held_at(private_levels_);
    for (Level left = level - private_levels_; left > 0; --left, ++frame) {
      frame->node = node;
      if (node->is_shared()) frame->original = std::exchange(*node, term::detail::copy_root(*node));
      node = const_cast<Term*>(&(*node)[frame->index]);
    }
    private_levels_ = level;
    return *node;
  }

  /// Makes the open nodes at this level and below fit to be seen, and to be kept by others.
  HOIST_INLINE void refresh_down_to(Level level) {
    while (private_levels_ > level)
      term::detail::refresh(const_cast<Term&>(*frames_[--private_levels_].node));
  }

  HOIST_INLINE void pop() {
    if (top_->shared) keys_.pop_back();
    frames_.pop_back();
    --top_;
    --level_;
  }

  /// No rule applies anywhere in the top node.
  HOIST_INLINE void close(Frame& frame) {
    if (private_levels_ > level_) {
      term::detail::refresh(const_cast<Term&>(*frame.node));
      private_levels_ = level_;
    }
    if (frame.shared || (frame.again && frame.shallowest_step == nowhere)) remember(frame, level_);
    Frame& parent = top_[-1];
    parent.shallowest_step = std::min(parent.shallowest_step, frame.shallowest_step);
    ++parent.index;
    frames_.pop_back();
    --top_;
    cycles_.leave(level_--);
  }

  [[gnu::noinline]] void remember(const Frame& frame, Level level) {
    const Term key = frame.shared ? keys_.back() : *frame.node;
    if (frame.shared) keys_.pop_back();
    const bool changed = frame.shallowest_step != nowhere;
    const auto visits = static_cast<std::uint8_t>(visits_ - frame.visits_before);
    if (!changed && frame.again && visits < Memo::visits_worth_an_entry) return;
    visits_ = static_cast<std::uint8_t>(frame.visits_before + 1);
    const Outcome<Term> outcome = changed ? Outcome<Term>(Term(*frame.node)) : Status::unchanged;
    if (Memo::Entry* added = memo_.finish(memo_.begin(), key, outcome, false)) {
      added->shallowest_step = frame.shallowest_step - level;
    } else if (const Memo::Entry* earlier = changed ? memo_.find(key) : nullptr;
               earlier != nullptr && earlier->result) {
      writable(level) = *earlier->result;
    }
  }

  const RuleSet::Compiled& rules_;
  const engine::StepCode& code_;
  std::span<const Depth> depths_ = rules_.depth_of_head;
  const Strategy<Term>& once_;
  Context& context_;
  Memo memo_;
  hoist::detail::CycleFinder<Term> cycles_{true};
  std::vector<const Term*> positions_;
  Term root_;
  Frames frames_ = SpareFrames::take();
  Frame* top_ = &frames_.emplace_back();
  Level level_ = 0;
  std::vector<Term> keys_;
  /// So many of the open nodes have no other owner, and may have been changed since they were refreshed.
  Level private_levels_ = 0;
  std::size_t max_depth_;
  std::int64_t credit_ = hoist::detail::first_credit;
  std::uint8_t visits_ = 0;
};

class RulesNorm : public StrategyBase<RulesNorm, Term> {
 public:
  RulesNorm(std::shared_ptr<const RuleSet::Compiled> rules, Strategy<Term> once)
      : rules_(std::move(rules)), once_(std::move(once)), general_(hoist::norm(once_)) {}

  Outcome<Term> apply(const Term& term, Context& context) const {
    if (hoist::detail::state_of(context).audience.hearing != hoist::detail::Hearing::nothing)
      return general_.apply(term, context);
    return TermNormaliser(*rules_, once_, context).run(term);
  }

  [[nodiscard]] Properties properties() const { return general_.properties(); }
  void describe(Description& out) const { general_.describe(out); }

 private:
  std::shared_ptr<const RuleSet::Compiled> rules_;
  Strategy<Term> once_;
  Strategy<Term> general_;
};

}  // namespace

Strategy<Term> RuleSet::norm() const {
  if (!properties().pure || properties().reads_context) return hoist::norm(once());
  return RulesNorm(compiled_, once());
}

}  // namespace hoist::pack
