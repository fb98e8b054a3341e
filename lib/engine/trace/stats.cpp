#include <hoist/trace/stats.hpp>

#include <algorithm>
#include <array>
#include <iomanip>
#include <set>
#include <sstream>
#include <utility>

#include "growth.hpp"
#include "json.hpp"
#include "lines.hpp"
#include "records.hpp"
#include "text.hpp"

namespace hoist::trace {
namespace {

class StatsCounter final : public detail::RecordSink {
 public:
  StatsCounter(Stats& stats, const std::string& file) : stats_(stats), file_(file) {}

  void start(std::uint32_t /*program*/, std::uint64_t size) override {
    stats_.input_size = size;
    sample(size);
  }

  void change(const detail::ChangeRecord& record) override {
    if (record.kind == EventKind::reuse) {
      ++stats_.reuses;
    } else if (record.kind == EventKind::edit) {
      ++stats_.edits;
    } else {
      RuleStats& counts = rule(record.rule);
      counts.nanoseconds += record.nanoseconds;
      if (record.kind == EventKind::nested) {
        ++counts.nested;
        return;
      }
      ++counts.fired;
      ++stats_.steps;
    }
    sample(record.size);
  }

  void undo(const detail::UndoRecord& record) override {
    const auto check = [&](std::uint64_t undone, std::uint64_t kept) {
      if (undone > kept) detail::refuse(file_, record.line, "the record undoes more than was done");
      return undone;
    };
    for (const auto& [name, count] : record.rules) {
      RuleStats& counts = rule(name);
      counts.undone += check(count, counts.kept());
      stats_.steps -= count;
      stats_.undone += count;
    }
    stats_.reuses -= check(record.reuses, stats_.reuses);
    stats_.edits -= check(record.edits, stats_.edits);
    sample(record.size);
  }

  void begin_call(const detail::CallRecord& record) override {
    open_.push_back(record.kind == CallKind::rule && record.depth > 0 ? &rule(record.name) : nullptr);
  }

  void end_call(const detail::ReturnRecord& record) override {
    if (open_.back() != nullptr && record.outcome == RunOutcome::success) ++open_.back()->nested;
    open_.pop_back();
  }

  RuleStats& rule(std::string_view name) {
    if (name.starts_with('~')) name.remove_prefix(1);  // a saturation's step backwards
    return stats_.rules[std::string(without_arguments(name))];
  }

  void finish() {
    if (seen_ > 0 && (seen_ - 1) % stride_ != 0) stats_.sizes.push_back(stats_.final_size);
  }

 private:
  /// Keeps every `stride_`th size, and halves them whenever there are too many.
  void sample(std::uint64_t size) {
    static constexpr std::size_t most_samples = 64;
    stats_.final_size = size;
    stats_.peak_size = std::max(stats_.peak_size, size);
    if (seen_++ % stride_ != 0) return;
    std::vector<std::uint64_t>& sizes = stats_.sizes;
    if (sizes.size() == most_samples) {
      for (std::size_t at = 0; at < most_samples / 2; ++at) sizes[at] = sizes[2 * at];
      sizes.resize(most_samples / 2);
      stride_ *= 2;
    }
    sizes.push_back(size);
  }

  Stats& stats_;
  const std::string& file_;
  std::uint64_t seen_ = 0;
  std::uint64_t stride_ = 1;
  /// For each open call, its rule if that is tried inside another.
  std::vector<RuleStats*> open_;
};

std::string sparkline(const std::vector<std::uint64_t>& values) {
  static constexpr std::array<std::string_view, 8> bars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line;
  if (values.size() < 2) return line;
  const auto [least, most] = std::ranges::minmax(values);
  for (const std::uint64_t value : values) {
    line += bars.at(most == least ? 0 : (value - least) * (bars.size() - 1) / (most - least));
  }
  return "  " + line;
}

void print_rule_table(std::ostream& out, const Stats& stats) {
  std::vector<std::pair<std::string, RuleStats>> rows;
  std::size_t width = 4;
  bool nested = false;
  for (const auto& [name, counts] : stats.rules) {
    if (counts.fired + counts.nested == 0) continue;
    rows.emplace_back(printable(name), counts);
    width = std::clamp<std::size_t>(rows.back().first.size(), width, 60);
    nested = nested || counts.nested > 0;
  }
  if (rows.empty()) return;
  std::ranges::sort(rows, [](const auto& left, const auto& right) {
    return left.second.fired != right.second.fired ? left.second.fired > right.second.fired
                                                   : left.first < right.first;
  });
  const auto row = [&](const std::string& name, const auto& tried, const auto& fired, const auto& undone,
                       const auto& inside, const auto& time) {
    out << std::left << std::setw(static_cast<int>(width)) << name << std::right;
    out << ' ' << std::setw(10) << tried << ' ' << std::setw(9) << fired << ' ' << std::setw(9) << undone;
    if (nested) out << ' ' << std::setw(9) << inside;
    if (stats.header.timed) out << ' ' << std::setw(11) << std::fixed << std::setprecision(3) << time;
    out << '\n';
  };
  out << '\n';
  row("rule", "tried", "fired", "undone", "nested", "ms");
  for (const auto& [name, counts] : rows) {
    row(name, counts.tried ? std::to_string(*counts.tried) : "?", counts.fired, counts.undone, counts.nested,
        static_cast<double>(counts.nanoseconds) / 1e6);
  }
}

std::uint64_t failures_of(const Ending& ending, const std::string& name) {
  const auto found = ending.failed.find(name);
  return found == ending.failed.end() ? 0 : found->second;
}

void print_call_table(std::ostream& out, const Ending& ending) {
  if (ending.called.empty()) return;
  std::size_t width = 15;
  for (const auto& [name, count] : ending.called) width = std::clamp<std::size_t>(name.size(), width, 60);
  const auto row = [&](const std::string& name, const auto& called, const auto& failed) {
    out << std::left << std::setw(static_cast<int>(width)) << name << std::right << ' ' << std::setw(10)
        << called << ' ' << std::setw(9) << failed << '\n';
  };
  out << '\n';
  row("called by rules", "calls", "failed");
  for (const auto& [name, count] : ending.called) row(printable(name), count, failures_of(ending, name));
}

}  // namespace

std::vector<std::string> Stats::never_fired() const {
  std::set<std::string, std::less<>> grew;
  for (const SaturationGrowth& saturation : ending.saturations) {
    for (const auto& [name, growth] : detail::totals_by_rule(saturation))
      grew.emplace(without_arguments(name));
  }
  std::vector<std::string> names;
  for (const auto& [name, counts] : rules) {
    if (counts.fired + counts.nested == 0 && !grew.contains(name)) names.push_back(name);
  }
  return names;
}

std::string Stats::to_text() const {
  std::ostringstream out;
  out << "strategy  " << printable(header.strategy) << "\noutcome   " << to_string(ending.outcome);
  if (!ending.message.empty()) out << ": " << printable(ending.message);
  out << "\nsteps     " << steps << " kept, " << undone << " undone";
  if (reuses > 0) out << ", " << reuses << " reused";
  out << "\nsize      " << input_size << " -> " << final_size << " nodes, at most " << peak_size;
  out << sparkline(sizes) << '\n';
  print_rule_table(out, *this);
  print_call_table(out, ending);
  for (const SaturationGrowth& saturation : ending.saturations) detail::print_growth(out, saturation);
  const char* separator = "\nnever fired: ";
  for (const std::string& name : never_fired()) {
    out << std::exchange(separator, ", ") << printable(name);
    if (const auto& tried = rules.at(name).tried) out << " (tried " << *tried << ')';
  }
  if (*separator == ',') out << '\n';
  return out.str();
}

std::string Stats::to_json() const {
  using detail::append_number;
  std::string out = R"({"steps":)" + std::to_string(steps);
  std::map<std::string, std::uint64_t> kept;
  for (const auto& [name, counts] : rules) {
    if (counts.kept() > 0) kept[name] = counts.kept();
  }
  detail::append_counts(out += R"(,"rules":)", kept);
  append_number(out += R"(,"undone":)", undone);
  append_number(out += R"(,"reuses":)", reuses);
  append_number(out += R"(,"edits":)", edits);
  detail::append_strings(out += R"(,"never_fired":)", never_fired());
  const auto append_rule = [&](const std::pair<const std::string, RuleStats>& rule) {
    const RuleStats& counts = rule.second;
    out += detail::json_string(rule.first) + R"(:{"tried":)" +
           (counts.tried ? std::to_string(*counts.tried) : "null");
    append_number(out += R"(,"fired":)", counts.fired);
    append_number(out += R"(,"undone":)", counts.undone);
    append_number(out += R"(,"nested":)", counts.nested);
    if (header.timed) append_number(out += R"(,"nanoseconds":)", counts.nanoseconds);
    out += '}';
  };
  detail::append_list(out += R"(,"details":)", rules, append_rule, '{', '}');
  const auto append_callee = [&](const std::pair<const std::string, std::uint64_t>& callee) {
    append_number(out += detail::json_string(callee.first) + R"(:{"calls":)", callee.second);
    append_number(out += R"(,"failed":)", failures_of(ending, callee.first));
    out += '}';
  };
  if (header.has_calls) detail::append_list(out += R"(,"called":)", ending.called, append_callee, '{', '}');
  detail::append_saturations(out, ending.saturations);
  append_number(out += R"(,"size":{"input":)", input_size);
  append_number(out += R"(,"peak":)", peak_size);
  append_number(out += R"(,"final":)", final_size);
  detail::append_numbers(out += R"(,"samples":)", sizes);
  out += R"(},"strategy":)" + detail::json_string(header.strategy);
  out += R"(,"outcome":)" + detail::json_string(to_string(ending.outcome));
  return out + R"(,"complete":)" + (ending.outcome == RunOutcome::incomplete ? "false}" : "true}");
}

Stats read_stats(std::istream& stream, const std::string& name) {
  Stats stats;
  StatsCounter counter(stats, name);
  detail::RunSummary summary = detail::read_records(stream, name, counter);
  counter.finish();
  for (const auto& [rule, count] : summary.ending.tried) {
    std::optional<std::uint64_t>& tried = counter.rule(rule).tried;
    tried = tried.value_or(0) + count;
  }
  stats.header = std::move(summary.header);
  stats.ending = std::move(summary.ending);
  stats.warning = std::move(summary.warning);
  return stats;
}

Stats read_stats(const std::string& path) { return read_stats(*detail::open_input(path), path); }

}  // namespace hoist::trace
