#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <initializer_list>
#include <iomanip>
#include <iostream>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hoist/lower/executable.hpp>
#include <hoist/support/diagnostic.hpp>
#include <hoist/term/binders.hpp>
#include <hoist/term/printer.hpp>

#include "commands/lower/compiling/compile_flags.hpp"
#include "commands/lower/compiling/open_schedule.hpp"

#include "common/interrupt.hpp"
#include "common/progress.hpp"

namespace hoist::cli {
namespace {

/// How long each candidate is called for.
constexpr double measuring_seconds = 0.15;
constexpr double max_building_seconds = 60;
/// A smaller gain may be noise.
constexpr double least_gain = 1.02;
/// A candidate that takes less than this many times as long as the best did gets a rematch with it.
constexpr double rematch_margin = 1.1;
constexpr int rematch_turns = 2;

struct TuneArguments {
  PackFlags packs;
  InputFlags input;
  TargetFlags target;
  std::string sizes;
  double seconds = 60;
  std::string output = "-";
};

/// The first options are those of `auto`. They are numbers, so that the progress and the pack are easy to
/// read.
std::string default_schedule(const array::Target& target, const array::Signature& signature) {
  const bool has_doubles = std::ranges::any_of(signature.parameters, [](const array::Parameter& input) {
    return input.type.innermost() == array::Scalar::f64;
  });
  const auto choice = [](std::initializer_list<std::int64_t> options) {
    std::string text;
    for (const std::int64_t option : options)
      text += (text.empty() ? "choose(" : ", ") + std::to_string(option);
    return text + ")";
  };
  const auto at_least = [](std::int64_t least, std::int64_t value) { return std::max(least, value); };
  const std::int64_t lanes = target.vector_bits / (has_doubles ? 64 : 32);
  const std::int64_t depth = at_least(1, target.l2 / 16384) * 16;
  const std::string product =
      "tiledProduct(" + choice({6, 4, 5, 8, 12}) + ", " +
      choice({at_least(1, target.registers / 8) * lanes, 3 * lanes, 2 * lanes}) + ", " +
      choice({at_least(1, 16384 / (target.registers * target.vector_bits)), 2, 8}) + ", " +
      choice({176, 44}) + ", " + choice({depth, depth / 2, depth * 2}) + ", shareLoop)";
  return "choose(schedules.forTarget(autoWith(" + std::to_string(lanes) + ", " +
         choice({at_least(8, target.l2 / 81920), 6, 32}) + ", " + product + ", choose(rowsTogether(" +
         choice({4, 2, 8}) + ", " + std::to_string(lanes) + "), fail), asVectors(" +
         choice({lanes, 2 * lanes, 4 * lanes}) + ", choose(streamLoop, id)))), convolution.separable, id)";
}

array::Size::Values parse_sizes(const std::string& text) {
  array::Size::Values sizes;
  std::istringstream list(text);
  for (std::string entry; std::getline(list >> std::ws, entry, ',');) {
    const std::size_t sign = std::min(entry.find('='), entry.size() - 1);
    const char* const end = entry.data() + entry.size();
    std::int64_t value = -1;
    if (entry.empty() || std::from_chars(entry.data() + sign + 1, end, value).ptr != end || value < 0)
      throw support::InputError({}, "'" + entry + "' gives no size a value",
                                "write, for example, --size M=512,N=512");
    sizes[entry.substr(0, sign)] = value;
  }
  return sizes;
}

/// Regrouping a sum changes its last digits, by an amount that grows with its length and with its terms.
bool agrees(const lower::Tensor& result, const lower::Tensor& expected) {
  if (!expected.integers.empty()) return result.integers == expected.integers;
  double largest = 0;
  for (const double value : expected.values)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return std::ranges::equal(result.values, expected.values, [&](double got, double wanted) {
    return got == wanted || (std::isnan(got) && std::isnan(wanted)) ||
           std::abs(got - wanted) <= 1e-3 * std::abs(wanted) + 1e-4 * largest;
  });
}

std::string milliseconds_text(double seconds) {
  std::ostringstream text;
  text << std::setprecision(seconds < 1 ? 3 : 6) << 1000 * seconds << " ms";
  return text.str();
}

std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

/// The same program with doubles for floats, whose long sums are near enough to exact to judge others by.
Term with_doubles(const Term& program) {
  return term::replace(program, [](const Term& part, std::uint32_t /*binders*/) {
    if (!part.is(Term::Kind::lambda) || !part.parameter_type()) return Term();
    const Term type = term::replace(part.parameter_type(), [](const Term& name, std::uint32_t /*binders*/) {
      return name == Term::call("f32") ? Term::call("f64") : Term();
    });
    return Term::lambda(part.symbol(), with_doubles(part[0]), type);
  });
}

class Tuner {
 public:
  explicit Tuner(const TuneArguments& arguments)
      : arguments_(arguments),
        target_(arguments.target.target()),
        library_(arguments.target.load(arguments.packs)) {}

  /// Gives the exit status.
  int tune() {
    term::SourceMap places;
    program_ = arguments_.input.read(&places);
    const array::Signature signature = array::infer(program_, &places);
    const std::string& given = arguments_.packs.strategy;
    const OpenSchedule schedule(given.empty() ? default_schedule(target_, signature) : given);
    ScheduleSearch search(schedule.options());
    (void)library_.strategy(schedule.closed(OpenSchedule::Picks(schedule.options().size())));
    run_unscheduled(signature);
    const Clock::time_point start = Clock::now();
    const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
    for (auto picks = search.next(); picks && !interrupted(); picks = search.next()) {
      if (attempt(schedule.closed(*picks))) search.improved(*picks);
      if (elapsed() >= arguments_.seconds) break;
    }
    if (best_strategy_.empty()) {
      exit_on_interrupt();
      std::cerr << "error: no candidate gave the right result\n";
      return exit_failed;
    }
    if (arguments_.output == "-") std::cout << pack_text() << std::flush;
    exit_on_interrupt();
    return exit_done;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void run_unscheduled(const array::Signature& signature) {
    inputs_ = lower::sample_inputs(signature, parse_sizes(arguments_.sizes));
    (void)lower::match_inputs(signature, inputs_);
    cancel_ = &cancel_flag();
    const Progress progress("running the program with no schedule");
    try {
      const lower::Measurement plain = run_once(program_);
      expected_ = plain.result;
      plain_seconds_ = plain.seconds;
    } catch (const support::InputError&) {
      exit_on_interrupt();
      throw;
    }
  }

  [[nodiscard]] Term lowered(const std::string& strategy, const Term& program) const {
    const RunOptions options{.deadline = Clock::now() + std::chrono::seconds(10), .cancel = cancel_};
    const RewriteResult<Term> result = run(library_.strategy(then_lowered(strategy)), program, options);
    if (!result) throw support::InputError(result.failure().message());
    return *result;
  }

  [[nodiscard]] std::unique_ptr<lower::Executable> built(const Term& program) const {
    lower::Function function = lower::to_exact_loops(program, "kernel");
    function.vector_bits = target_.vector_bits;
    return std::make_unique<lower::Executable>(function,
                                               std::vector<std::string>{"-O3", "-march=native", "-fopenmp"},
                                               lower::ProcessLimits{max_building_seconds, cancel_});
  }

  [[nodiscard]] lower::Measurement run_once(const Term& program) const {
    return built(lowered("id", program))->measure(inputs_, 0, {0, cancel_});
  }

  [[nodiscard]] lower::Measurement measure(const lower::Executable& candidate, double seconds) const {
    return candidate.measure(inputs_, seconds, {3 + 5 * plain_seconds_, cancel_});
  }

  /// A machine's speed drifts, so a close candidate takes turns with the best. That may improve both times.
  bool beats_best(const lower::Executable& candidate, double& seconds) {
    if (!best_ || seconds > rematch_margin * best_seconds_) return !best_;
    double rival = HUGE_VAL;
    double own = HUGE_VAL;
    for (int turn = 0; turn < rematch_turns; ++turn) {
      rival = std::min(rival, measure(*best_, measuring_seconds / rematch_turns).seconds);
      own = std::min(own, measure(candidate, measuring_seconds / rematch_turns).seconds);
    }
    seconds = std::min(seconds, own);
    best_seconds_ = std::min(best_seconds_, rival);
    return own * least_gain < rival;
  }

  bool is_right(const lower::Tensor& result) {
    if (agrees(result, expected_)) return true;
    // A long sum of floats, taken in order, may be further from the truth than the candidate is.
    if (!in_doubles_) in_doubles_ = run_once(with_doubles(program_)).result;
    return agrees(result, *in_doubles_);
  }

  /// Whether it is the best so far.
  bool attempt(const std::string& strategy) {
    if (!proposed_.insert(strategy).second) return false;
    std::string verdict;
    bool is_best = false;
    try {
      const Progress progress("measuring a candidate");
      const Term candidate = lowered(strategy, program_);
      if (!measured_.insert(candidate).second) return false;
      std::unique_ptr<lower::Executable> executable = built(candidate);
      lower::Measurement found = measure(*executable, measuring_seconds);
      const bool is_good = is_right(found.result);
      is_best = is_good && beats_best(*executable, found.seconds);
      if (is_best) {
        best_ = std::move(executable);
        best_seconds_ = found.seconds;
      }
      verdict = is_good ? milliseconds_text(found.seconds) + (is_best ? ", the best so far" : "")
                        : "a wrong result";
    } catch (const support::InputError& error) {
      if (interrupted()) return false;
      const std::string& message = error.diagnostics().front().message;
      verdict = "passed over, since " + message.substr(0, message.find('\n'));
    }
    std::cerr << ++attempts_ << ". " << on_one_line(strategy) << ": " << verdict << '\n';
    if (!is_best) return false;
    best_strategy_ = strategy;
    if (arguments_.output != "-") write_output(arguments_.output, pack_text());
    cancel_ = &cancel_flag();
    return true;
  }

  /// With no `-p`, the schedule may have used any built-in pack.
  [[nodiscard]] std::string built_in_imports() const {
    std::string all;
    for (const pack::PackText& one : library_.registry().packs()) all += (all.empty() ? "" : ", ") + one.name;
    try {
      pack::Library narrow(library_.registry());
      (void)narrow.plan(best_strategy_, &narrow.load("schedules"));
      return "schedules";
    } catch (const support::InputError&) {
      return all;
    }
  }

  [[nodiscard]] std::string pack_text() const {
    std::string text = "## Written by hoist tune, for the target " + target_.to_string() + ".\n\n";
    for (const std::string& name : arguments_.packs.packs) {
      const std::filesystem::path folder = std::filesystem::absolute(arguments_.output).parent_path();
      const bool is_file = std::filesystem::is_regular_file(name);
      text += "import " +
              (is_file ? term::print(Term::string(std::filesystem::relative(name, folder).string())) : name) +
              "\n";
    }
    if (arguments_.packs.packs.empty()) text += "import " + built_in_imports() + "\n";
    return text + "\n## " + milliseconds_text(best_seconds_) +
           (arguments_.sizes.empty() ? "" : " at " + on_one_line(arguments_.sizes)) +
           ". One call with no schedule took " + milliseconds_text(plain_seconds_) +
           ".\nstrategy tuned = " + best_strategy_ + "\n";
  }

  const TuneArguments& arguments_;
  array::Target target_;
  pack::Library library_;
  const std::atomic<bool>* cancel_ = nullptr;
  Term program_;
  std::vector<lower::Input> inputs_;
  lower::Tensor expected_;
  std::optional<lower::Tensor> in_doubles_;
  double plain_seconds_ = 0;
  /// Choices inside an option that is not taken give one text, and different texts may give one program.
  std::unordered_set<std::string> proposed_;
  std::unordered_set<Term> measured_;
  int attempts_ = 0;
  std::string best_strategy_;
  std::unique_ptr<lower::Executable> best_;
  double best_seconds_ = HUGE_VAL;
};

}  // namespace

void add_lower_tune(Commands& commands) {
  Command& command = commands.add(
      "tune", "Measure the choices of a schedule, and write the fastest as a pack",
      "hoist tune examples/arrays/matmul.term --size M=512,K=512,N=512 --seconds 30 -o fast.hoist");
  auto& arguments = command.state<TuneArguments>();
  arguments.packs.strategy.clear();
  arguments.packs.add_to(command).help =
      "A strategy in which choose(a, b, ...) leaves sizes or steps open (default: those of auto)";
  arguments.input.add_to(command);
  arguments.target.add_to(command);
  command.option("--size", arguments.sizes, "A value for each size variable").value_name("M=512,N=512");
  command.option("--seconds", arguments.seconds, "Start no candidate after this long (default: 60)")
      .value_name("S");
  command.option("-o,--output", arguments.output, "The pack (default: standard output)")
      .value_name("F.hoist");
  command.run([&arguments] { return Tuner(arguments).tune(); });
}

}  // namespace hoist::cli
