#include "parts.hpp"

#include <unordered_map>

namespace hoist::pack::engine {
namespace {

std::set<std::uint32_t> labels_named_in(std::span<const Instruction> code) {
  std::set<std::uint32_t> labels;
  for (const Instruction& instruction : code) {
    for (const auto& [key, label] : instruction.targets) labels.insert(label);
    if (instruction.targets.empty() && instruction.operation <= Instruction::Operation::expect_different)
      labels.insert(instruction.label);
  }
  return labels;
}

}  // namespace

std::vector<Part> cut_into_parts(const Procedure& procedure) {
  const std::span<const Instruction> code = procedure.code;
  if (code.size() <= 4 * Part::least_instructions) return {{code}};
  std::vector<Part> parts;
  std::unordered_map<std::uint32_t, Part::Exit> places;
  std::size_t first = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at].operation != Instruction::Operation::label) continue;
    if (at - first >= Part::least_instructions) {
      parts.push_back({code.subspan(first, at - first)});
      first = at;
    }
    places[code[at].label] = {parts.size(), &code[at]};
  }
  parts.push_back({code.subspan(first)});

  for (std::size_t number = 0; number + 1 < parts.size(); ++number) {
    std::set<std::uint32_t> labels = labels_named_in(parts[number].code);
    labels.insert(parts[number + 1].code.front().label);
    for (const std::uint32_t label : labels) {
      const Part::Exit& exit = places.at(label);
      if (exit.part == number) continue;
      parts[number].exits.push_back(exit);
      parts[exit.part].entrances.insert(label);
      parts[exit.part].slots_given.insert(exit.label->live.begin(), exit.label->live.end());
    }
  }
  return parts;
}

}  // namespace hoist::pack::engine
