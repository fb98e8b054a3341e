#include "tries.hpp"

#include <algorithm>
#include <cstring>

#include <hoist/trace/detail/id_table.hpp>

namespace hoist::trace::detail {

void Tries::add(Name rule, std::uint64_t times) {
  if (rule.empty()) return;
  Count*& count =
      last_counts_[(mix(0, reinterpret_cast<std::uintptr_t>(rule.key())) >> 32U) % last_counts_.size()];
  if (count == nullptr || count->rule != rule)
    count = &counts_.try_emplace(rule.key(), Count{rule}).first->second;
  count->times += times;
}

void Tries::add_each(std::span<const Name> rules) {
  // A run may make new choices without end.
  constexpr std::size_t most_choices = 4096;
  if (rules.size() == 1) return add(rules.front(), 1);
  if (rules.empty()) return;
  if (last_choice_ == nullptr || last_choice_->first != rules.data()) {
    if (choices_.size() == most_choices) settle_all();
    last_choice_ = &*choices_.try_emplace(rules.data()).first;
  }
  Choice& choice = last_choice_->second;
  // Another choice may have come to lie at the same address.
  const std::size_t known = std::min(rules.size(), choice.rules.size());
  if (known != 0 && std::memcmp(rules.data(), choice.rules.data(), known * sizeof(Name)) != 0) settle(choice);
  if (choice.rules.size() < rules.size()) {
    choice.rules.assign(rules.begin(), rules.end());
    choice.endings.resize(rules.size());
  }
  ++choice.endings[rules.size() - 1];
}

void Tries::settle(Choice& choice) {
  std::uint64_t times = 0;
  for (std::size_t index = choice.rules.size(); index-- > 0;)
    add(choice.rules[index], times += choice.endings[index]);
  choice = {};
}

void Tries::settle_all() {
  for (auto& [address, choice] : choices_) settle(choice);
  choices_.clear();
  last_choice_ = nullptr;
}

std::map<std::string, std::uint64_t> Tries::totals() {
  settle_all();
  std::map<std::string, std::uint64_t> totals;
  for (const auto& [key, count] : counts_) totals.emplace(count.rule.text(), count.times);
  return totals;
}

}  // namespace hoist::trace::detail
