#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hoist/core/run.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/trace/codec.hpp>
#include <hoist/trace/detail/writer.hpp>
#include <hoist/trace/header.hpp>

namespace hoist::trace {

/// What a `Recorder` writes beside the steps, and how.
struct RecordOptions {
  /// The strategy's text for the header; by default, as the strategy prints.
  std::string strategy = {};
  /// The packs that the rules come from, so that the trace verifies anywhere.
  std::vector<PackText> packs = {};
  /// Rules for the statistics to list even if they are never tried.
  std::vector<std::string> rules = {};
  /// Record how long each step took. The bytes then differ from run to run.
  bool timings = false;
  /// Write every event at once. Otherwise only the first 4,096 are, and a crash may lose the last 64 KiB.
  bool unbuffered = false;
  /// Makes what records the calls of rules, which is kept for as long as the run. `builtin::record_options`
  /// sets this and the next.
  std::function<std::shared_ptr<void>(detail::Writer&)> record_calls = {};
  /// The C++ functions whose answers are recorded.
  std::vector<HostFunction> functions = {};
  /// Is asked as the run ends. `builtin::record_options` sets it.
  std::function<std::vector<SaturationGrowth>(Context&)> saturations = {};
};

/// An observer that writes one run to a file as it goes, for `hoist trace` and `trace::read`. `trace::record`
/// makes one and runs a strategy in one call.
///
/// \snippet reference/main.cpp Recorder
///
/// If the file cannot be written, the run stops, and `hoist::run` throws `support::InputError`.
template <class P>
class Recorder final : public Observer<P> {
 public:
  /// Creates or empties the file. Throws `support::InputError`.
  explicit Recorder(const std::string& path, RecordOptions options = {})
      : options_(std::move(options)), writer_(path, options_.unbuffered) {}

  void on_start(const P& input, std::string_view strategy) override {
    if (std::exchange(started_, true)) throw support::InputError("a trace holds one run: use a new Recorder");
    Header header{.strategy = options_.strategy.empty() ? std::string(strategy) : options_.strategy,
                  .packs = std::move(options_.packs),
                  .timed = options_.timings,
                  .has_calls = static_cast<bool>(options_.record_calls),
                  .functions = std::move(options_.functions)};
    if constexpr (HasCodec<P>) header.codec = Codec<P>::name;
    context_ = Context::current();
    if (context_ == nullptr) throw support::InputError("to trace a driver, apply it with hoist::run");
    if constexpr (std::is_empty_v<Traversal<P>>) {
      traversal_ = &hoist::detail::stateless_traversal<P>;
    } else {
      traversal_ = context_->template find_state<Traversal<P>>();
      if (traversal_ == nullptr)
        throw support::InputError("to trace, pass the Traversal in RunOptions::state");
    }
    encoder_.emplace(writer_.nodes(), *traversal_, context_->max_depth());
    for (const std::string& rule : options_.rules) writer_.tried(Name(rule), 0);
    writer_.start(std::move(header), encode(input));
    if (options_.record_calls) call_recorder_ = options_.record_calls(writer_);
    stop_on_error();
  }

  void on_step(const Step<P>& step) override {
    writer_.pause_clock();
    const NodeId before = encode(step.before, writer_.go_to(step.path, reshaped(step.path)));
    const NodeId after = encode(step.after);
    const std::uint64_t fresh_names = run_state().audience.fresh_names_before;
    const bool took_names = !step.rule.empty() && fresh_names != run_state().fresh_names;
    writer_.change(step.rule, before, after, took_names ? fresh_names : 0);
    stop_on_error();
  }
  void on_reuse(const Step<P>& step) override { on_step(step); }

  void on_aside(Name rule, const P& before, const P& after) override {
    writer_.pause_clock();
    const NodeId before_id = encode(before);
    writer_.nested(rule, before_id, encode(after));
    stop_on_error();
  }

  [[nodiscard]] bool wants_misses() const override { return true; }
  void on_miss(Name rule, Path /*path*/, const P& /*node*/) override { writer_.tried(rule, 1); }
  void on_misses(std::span<const Name> rules, Path /*path*/, const P& /*node*/) override {
    writer_.tried_each(rules);
  }

  void on_enter(Name strategy, Path /*path*/) override { writer_.enter(strategy); }
  void on_leave(Name /*strategy*/, Status /*status*/) override { writer_.leave(); }
  void on_undo(std::uint64_t count) override { writer_.undo(count); }
  void on_abandon() override {
    call_recorder_.reset();
    writer_.finish(RunOutcome::abandoned, "an exception ended the run", std::nullopt);
  }

  void on_finish(const RewriteResult<P>& result) override {
    call_recorder_.reset();
    if (options_.saturations) writer_.note_saturations(options_.saturations(*context_));
    if (result) {
      writer_.finish(RunOutcome::success, "", encode(*result, writer_.program()));
    } else {
      writer_.finish(result.failed() ? RunOutcome::failure : RunOutcome::stopped, result.failure().message(),
                     std::nullopt);
    }
    encoder_.reset();
    if (!writer_.error().empty()) throw support::InputError(writer_.error());
  }

 private:
  NodeId encode(const P& program, NodeId expected = detail::IdTable::vacant) {
    Encoder<P>& encoder = *encoder_;  // NOLINT(bugprone-unchecked-optional-access): on_start comes first
    const NodeId id = encoder.encode_like(program, expected);
    if (!encoder.problem().empty()) context_->stop(StopReason::depth, encoder.problem());
    return id;
  }
  /// Not `Context::ancestor`: that counts as a rule's look at its context, and would change what is shared.
  hoist::detail::RunState& run_state() { return hoist::detail::state_of(*context_); }

  void stop_on_error() {
    if (!writer_.error().empty()) context_->stop(StopReason::error, writer_.error());
  }

  /// Once a step has changed a child that can give its parent another shape, paths may count differently
  /// from those of the writer's copy, which must then be checked against the real ancestors.
  detail::Writer::Reshaped reshaped([[maybe_unused]] Path path) {
    if constexpr (requires(const P& node) { traversal_->may_reshape(node, std::size_t{}); }) {
      const auto ancestor = [this, depth = path.size()](std::size_t level) -> const P* {
        const hoist::detail::Level& edge = std::span(run_state().levels).last(depth)[level];
        return edge.type == &hoist::detail::type_tag<P> ? static_cast<const P*>(edge.parent) : nullptr;
      };
      if (may_have_reshaped_) {
        return [this, ancestor](std::size_t level, FormId form) -> std::optional<NodeId> {
          const P* node = ancestor(level);
          if (node == nullptr || encoder_->form_of(*node) == form) return std::nullopt;
          return encode(*node);
        };
      }
      const P* parent = path.empty() ? nullptr : ancestor(path.size() - 1);
      may_have_reshaped_ = parent != nullptr && traversal_->may_reshape(*parent, path[path.size() - 1]);
    }
    return {};
  }

  RecordOptions options_;
  detail::Writer writer_;
  std::shared_ptr<void> call_recorder_;
  Context* context_ = nullptr;
  Traversal<P>* traversal_ = nullptr;
  std::optional<Encoder<P>> encoder_;
  bool started_ = false;
  bool may_have_reshaped_ = false;
};

/// `hoist::run`, with a trace written to `path`.
template <class S, class P>
[[nodiscard]] RewriteResult<P> record(const std::string& path, const S& strategy, const P& input,
                                      RunOptions run_options = {}, RecordOptions options = {}) {
  Recorder<P> recorder(path, std::move(options));
  run_options.observers.push_back(&recorder);
  return hoist::run(strategy, input, run_options);
}

}  // namespace hoist::trace
