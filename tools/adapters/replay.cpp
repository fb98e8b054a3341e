#include "replay.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <filesystem>
#include <iostream>
#include <set>

#include <hoist/builtin.hpp>
#include <hoist/builtin/replay.hpp>
#include <hoist/graph/recorder.hpp>
#include <hoist/graph/rule.hpp>
#include <hoist/support/files.hpp>
#include <hoist/support/sha256.hpp>

#include "commands/trace/shared/reading.hpp"

namespace hoist::cli {
namespace {

using support::InputError;

/// Ends a run once it has made so many steps, undone ones included.
class StepLimit final : public Observer<graph::Change> {
 public:
  explicit StepLimit(std::size_t steps) : left_(steps) {}
  void on_step(const Step<graph::Change>& /*step*/) override {
    if (--left_ == 0) Context::current()->stop(StopReason::fuel);
  }

 private:
  std::size_t left_;
};

std::string input_bytes(const trace::Trace& trace) {
  constexpr std::size_t digest_length = 64;
  const std::string_view source = trace.nodes.form(trace.input.value_or(0)).data;
  if (source.starts_with("file ") && source.size() > 5 + digest_length) {
    const std::string path(source.substr(5 + digest_length + 1));
    std::string bytes = support::read_bytes(path);
    if (support::sha256(bytes) != source.substr(5, digest_length))
      throw InputError(path + " has changed since " + trace.file + " was written");
    return bytes;
  }
  try {
    if (source.starts_with("hex ")) return boost::algorithm::unhex(std::string(source.substr(4)));
  } catch (const boost::algorithm::hex_decode_error&) {
    throw InputError(trace.file + ": the trace's copy of its input is damaged");
  }
  throw InputError(trace.file + ": the trace does not hold its input");
}

class Replay {
 public:
  Replay(const Adapter& adapter, const std::string& path)
      : adapter_(adapter),
        trace_(open_trace(path)),
        library_(builtin::carried_packs(trace_.header, graph::registry(builtin::registry()))) {
    if (!trace_.input || trace_.header.codec != "graph:" + adapter.name)
      throw InputError(path + " is no whole trace from hoist-" + adapter.name);
  }

  /// By default, the result; or for a run that failed, the furthest that it came.
  std::unique_ptr<graph::Module> module_after(std::optional<std::size_t> step) {
    const bool has_failed = trace_.ending.outcome == trace::RunOutcome::failure;
    return run_for(steps_until(step         ? trace_.after_step(*step)
                               : has_failed ? trace_.events.size()
                                            : trace_.last));
  }

  int verify() {
    const support::TemporaryDirectory scratch;
    const bool ran_to_end = trace_.ending.outcome <= trace::RunOutcome::failure;
    const std::size_t steps = steps_until(trace_.events.size()) + (ran_to_end ? 1 : 0);
    std::string problem = trace::verify(trace_).problem;
    if (problem.empty() && steps != 0) {
      {
        trace::Recorder<graph::Change> recorder(scratch.file("again.jsonl"));
        static_cast<void>(run_for(steps, &recorder));
      }
      problem = first_difference(trace::read(scratch.file("again.jsonl")), ran_to_end);
    }
    if (!problem.empty()) {
      std::cerr << problem << '\n';
      return exit_failed;
    }
    std::cout << trace_.steps.size() << (trace_.steps.size() == 1 ? " step" : " steps") << " verified\n";
    return exit_done;
  }

  void explain(const ReplayRequest& request) {
    const std::unique_ptr<graph::Module> module = module_after(request.step);
    std::set<std::string> names;
    for (const auto& [name, count] : trace_.ending.tried) {
      if (trace::without_arguments(name) == request.why_not) names.insert(name);
    }
    if (names.empty()) {
      for (const auto& rule : library_.rules_in(request.why_not)) names.insert(rule->name);
    }
    if (names.empty()) names.insert(request.why_not);
    for (const std::string& name : names) {
      const std::string report = graph::why_not(module->ir(), library_, name, request.max_places);
      const auto is_own = [&](const trace::Event& event) {
        return event.kind == trace::EventKind::step && trace_.names[event.rule] == name;
      };
      const auto was_undone = [&](const trace::Event& event) { return is_own(event) && event.undone; };
      std::cout << (name == *names.begin() ? "" : "\n") << trace::printable(name) << ": tried "
                << trace_.ending.tried[name] << ", fired " << std::ranges::count_if(trace_.events, is_own)
                << ", undone " << std::ranges::count_if(trace_.events, was_undone) << "\n\nin "
                << (request.step ? "the graph after step " + std::to_string(*request.step) : "the last graph")
                << ":\n"
                << report;
    }
  }

 private:
  [[nodiscard]] std::size_t steps_until(std::size_t moment) const {
    return static_cast<std::size_t>(std::ranges::count(std::span(trace_.events).first(moment),
                                                       trace::EventKind::step, &trace::Event::kind));
  }

  std::unique_ptr<graph::Module> run_for(std::size_t steps, ObserverBase* recorder = nullptr) {
    std::unique_ptr<graph::Module> module = adapter_.load("the input of " + trace_.file, input_bytes(trace_));
    if (steps == 0) return module;
    StepLimit limit(steps);
    RunOptions options{.observers = {&limit}};
    if (recorder != nullptr) options.observers.push_back(recorder);
    static_cast<void>(graph::Pass(library_, trace_.header.strategy).run(module->ir(), options));
    return module;
  }

  [[nodiscard]] std::string first_difference(const trace::Trace& again, bool ran_to_end) const {
    const auto text_of = [](const trace::Trace& trace, std::size_t index) -> std::string {
      if (index >= trace.events.size()) return "nothing";
      const trace::Event& event = trace.events[index];
      return trace::printable(trace.names[event.rule] + " at " + trace.path_text(event.path) + ": " +
                              trace.nodes.print(event.before) + " => " + trace.nodes.print(event.after));
    };
    const std::string file = trace::printable(trace_.file);
    if (trace_.nodes.print(trace_.input.value_or(0)) != again.nodes.print(again.input.value_or(0)))
      return file + ": the listing is not that of the input";
    for (std::size_t index = 0; index < trace_.events.size(); ++index) {
      const trace::Event& event = trace_.events[index];
      if (text_of(trace_, index) == text_of(again, index) &&
          (!ran_to_end || event.undone == again.events[index].undone))
        continue;
      return file + ':' + std::to_string(event.line) + ": " + trace_.describe(event) +
             ": the rules give another step" + "\n  recorded:  " + text_of(trace_, index) +
             "\n  they give: " + text_of(again, index);
    }
    const bool ends_alike =
        again.events.size() == trace_.events.size() && again.ending.outcome == trace_.ending.outcome;
    return !ran_to_end || ends_alike ? "" : file + ": the run does not end as the trace says";
  }

  const Adapter& adapter_;
  trace::Trace trace_;
  pack::Library library_;
};

}  // namespace

std::string source_for_trace(const std::string& path, const std::string& bytes) {
  constexpr std::size_t largest_copy = std::size_t{16} << 20U;
  if (bytes.size() <= largest_copy) return "hex " + boost::algorithm::hex(bytes);
  if (!std::filesystem::is_regular_file(path))
    throw InputError("to trace an input of more than 16 MiB, give it as a file");
  return "file " + support::sha256(bytes) + ' ' + std::filesystem::absolute(path).string();
}

int replay(const Adapter& adapter, const ReplayRequest& request) {
  Replay again(adapter, request.trace);
  if (!request.why_not.empty()) {
    again.explain(request);
  } else if (!request.output.empty()) {
    support::write_file_whole(request.output, again.module_after(request.step)->write(request.output));
  } else {
    return again.verify();
  }
  return exit_done;
}

}  // namespace hoist::cli
