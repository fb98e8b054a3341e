#include "lookups.hpp"

#include <algorithm>
#include <map>

#include "preview.hpp"

namespace hoist::pack::engine {
namespace {

/// What a function's tests ask of one argument.
struct TestedRange {
  std::uint32_t least_leaf = ~std::uint32_t{0};
  std::uint32_t greatest_leaf = 0;
  std::uint32_t successor = 0;
  std::uint32_t greatest_count = 0;
};

/// By argument. Empty if the function takes a node apart, makes one, or makes a call.
std::map<std::uint32_t, TestedRange> tested_ranges(const Procedure& procedure, const Tags& tags) {
  using Operation = Instruction::Operation;
  struct Part {
    std::uint32_t argument;
    std::uint32_t depth;
  };
  std::map<std::uint32_t, Part> parts;
  for (std::uint32_t slot = 0; slot < procedure.arity; ++slot) parts[slot] = {slot, 0};
  std::map<std::uint32_t, TestedRange> ranges;
  for (const Instruction& instruction : procedure.code) {
    const Operation operation = instruction.operation;
    if (operation == Operation::call || operation == Operation::tail_call) return {};
    if (operation == Operation::make && instruction.tag != procedure.tag) return {};
    if (operation != Operation::expect || !parts.contains(instruction.operands[0])) continue;
    const Part part = parts.at(instruction.operands[0]);
    TestedRange& range = ranges[part.argument];
    if (tags.is_successor(instruction.tag)) {
      range.successor = instruction.tag;
      range.greatest_count = std::max(range.greatest_count, part.depth + 1);
      parts[instruction.children[0]] = {part.argument, part.depth + 1};
    } else if (instruction.children.empty()) {
      range.least_leaf = std::min(range.least_leaf, instruction.tag);
      range.greatest_leaf = std::max(range.greatest_leaf, instruction.tag);
    } else {
      return {};
    }
  }
  return ranges;
}

Value entry_for(const Procedure& procedure, const Preview& preview, Preview::Known known) {
  std::vector<std::size_t> tests;
  const Instruction* next = &procedure.code[preview.follow(0, known, tests)];
  if (next->operation == Instruction::Operation::constant) {
    known[next->result] = next->value;
    ++next;
  }
  if (next->operation != Instruction::Operation::finish || !next->spends_fuel) return Lookup::miss;
  const std::uint32_t slot = next->operands[0];
  return known.contains(slot) ? known.at(slot) : Lookup::for_argument(slot);
}

}  // namespace

std::optional<Lookup> tabulate(const Procedure& procedure, const Tags& tags) {
  constexpr std::size_t most_entries = 1024;
  // A function that tests only for small counts is mostly given greater ones.
  constexpr std::uint32_t least_greatest_count = 3;
  Lookup lookup;
  std::size_t size = 1;
  for (const auto& [argument, range] : tested_ranges(procedure, tags)) {
    if (range.successor == 0) {
      lookup.keys.push_back({native::make_value(range.greatest_leaf, 0), 32,
                             range.greatest_leaf - range.least_leaf + 1, argument});
    } else if (range.greatest_count >= least_greatest_count) {
      lookup.keys.push_back({Tags::zero_of(range.successor), 0, range.greatest_count + 1, argument});
    } else {
      return std::nullopt;
    }
    size *= lookup.keys.back().size;
    if (size > most_entries || lookup.keys.size() > Lookup::most_keys) return std::nullopt;
  }
  if (lookup.keys.empty()) return std::nullopt;

  const Preview preview(procedure.code);
  for (std::size_t entry = 0; entry < size; ++entry) {
    Preview::Known known;
    std::size_t stride = size;
    for (const Lookup::Key& key : lookup.keys) {
      stride /= key.size;
      known[key.argument] = key.first - (Value{entry / stride % key.size} << key.shift);
    }
    lookup.entries.push_back(entry_for(procedure, preview, std::move(known)));
  }
  return lookup;
}

}  // namespace hoist::pack::engine
