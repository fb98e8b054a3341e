#include "loop_watch.hpp"

#include <algorithm>

namespace hoist::graph {
namespace {

/// The steps whose rules a stop names.
constexpr std::uint64_t remembered_steps = 128;

/// Equal for graphs that differ only in where their operations are stored.
std::uint64_t fingerprint_of(Ir& ir, const std::vector<Op>& operations) {
  std::uint64_t hash = 0;
  const auto add = [&](std::uint64_t part) {
    hash = ((hash ^ part) * 0x9E3779B97F4A7C15ULL) ^ (hash >> 29U);
  };
  const auto add_term = [&](const Term& term) {
    add(std::hash<Term>()(term));
    if (term && term.is(term::Kind::integer)) add(static_cast<std::uint64_t>(term.as_integer()));
  };
  std::unordered_map<Value, std::uint64_t> numbers;
  for (const Op op : operations) {
    for (std::size_t i = 0; i < ir.result_count(op); ++i)
      numbers.try_emplace(ir.result(op, i), numbers.size());
  }
  for (const Op op : operations) {
    add(ir.name(op).id());
    for (const Term& attribute : ir.attributes(op)) add_term(attribute);
    if (ir.result_count(op) != 0) add_term(ir.type(ir.result(op, 0)));
    for (std::size_t i = 0; i < ir.operand_count(op); ++i) {
      const Value operand = ir.operand(op, i);
      const auto number = numbers.find(operand);
      if (const Term constant = ir.literal(operand); constant && !constant.is_symbol()) {
        add_term(constant);
      } else {
        add(number != numbers.end() ? number->second : operand.id);
      }
    }
  }
  return hash;
}

}  // namespace

std::uint64_t LoopWatch::interval() const {
  return size_ + static_cast<std::uint64_t>(std::max<std::int64_t>(editor_.growth(), 0)) + remembered_steps;
}

void LoopWatch::look(Limits& limits) {
  const auto most_growth = static_cast<std::int64_t>(100 * size_ + 100'000);
  if (editor_.growth() > most_growth)
    return limits.stop(StopReason::size,
                       "the graph has grown by more than " + std::to_string(most_growth) + " operations");
  const std::uint64_t fingerprint = fingerprint_of(editor_.ir(), editor_.operations());
  const auto place = std::ranges::lower_bound(fingerprints_, fingerprint);
  if (place != fingerprints_.end() && *place == fingerprint)
    return limits.stop(StopReason::cycle, {}, remembered_steps);
  fingerprints_.insert(place, fingerprint);
  next_look_ = editor_.steps() + interval();
}

}  // namespace hoist::graph
