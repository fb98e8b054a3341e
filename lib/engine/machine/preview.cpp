#include "preview.hpp"

#include <algorithm>

namespace hoist::pack::engine {

Preview::Preview(std::span<const Instruction> code) : code_(code) {
  for (std::size_t at = 0; at < code_.size(); ++at) {
    if (code_[at].operation != Instruction::Operation::label) continue;
    places_.resize(std::max<std::size_t>(places_.size(), code_[at].label + 1));
    places_[code_[at].label] = at;
  }
}

std::size_t Preview::follow(std::size_t at, Known& known, std::vector<std::size_t>& tests) const {
  using Operation = Instruction::Operation;
  while (true) {
    const Instruction& here = code_[at];
    if (here.operation == Operation::label || here.operation == Operation::jump) {
      at = here.operation == Operation::label ? at + 1 : places_[here.label];
      continue;
    }
    const bool is_test = here.operation == Operation::expect || here.operation == Operation::dispatch;
    if (!is_test || !known.contains(here.operands[0])) return at;
    const Value subject = known.at(here.operands[0]);
    tests.push_back(at++);
    if (here.operation == Operation::dispatch) {
      for (const auto& [tag, label] : here.targets) at = tag == native::tag_of(subject) ? places_[label] : at;
    } else if (here.tag != native::tag_of(subject)) {
      at = places_[here.label];
    } else if (here.children.size() == 1) {
      known[here.children[0]] = subject + 1;
    }
  }
}

}  // namespace hoist::pack::engine
