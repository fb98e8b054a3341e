#include <hoist/builtin/replay.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include "trace_calls.hpp"
#include "trace_saturation.hpp"
#include "trace_trees.hpp"

namespace hoist::builtin {

trace::RecordOptions record_options(const pack::Library& library, std::string_view strategy) {
  trace::RecordOptions options{.strategy = std::string(strategy)};
  for (pack::SavedPack& saved : library.save()) {
    options.packs.push_back({std::move(saved.name), std::move(saved.text), saved.in_scope});
  }
  for (const auto& rule : library.rules_in(strategy)) options.rules.push_back(rule->name);
  detail::record_calls(options, library, strategy);
  options.saturations = detail::saturations_of;
  return options;
}

bool has_terms(const trace::Header& header) {
  return header.codec == trace::Codec<Term>::name || detail::is_of_mapped_tree(header);
}

pack::Library carried_packs(const trace::Header& header, pack::Registry registry) {
  return carried_packs(header, std::move(registry), {});
}

pack::Library carried_packs(const trace::Header& header, pack::Registry registry,
                            std::vector<std::string> without) {
  for (const trace::HostFunction& host : header.functions) {
    const auto can_answer = [&](const auto& function) {
      return function->name.name() == host.name && function->call;
    };
    if (std::ranges::none_of(registry.functions(), can_answer))
      registry.add_function(detail::RecordedAnswers::stand_in(host));
  }
  std::vector<pack::SavedPack> saved;
  for (const trace::PackText& carried : header.packs)
    saved.push_back({carried.name, carried.text, carried.in_scope});
  // Commands such as `compile` add built-in strategies to the user's.
  pack::Library library(std::move(registry), {.keep_builtins = true, .without = std::move(without)});
  library.restore(saved);
  return library;
}

trace::Verdict verify(trace::Trace& trace, const pack::Library& library, const RunOptions& limits) {
  if (detail::is_of_mapped_tree(trace.header)) return detail::verify_on_tree(trace, library, limits);
  detail::RecordedAnswers answers(trace);
  RunOptions options = limits;
  options.state.emplace_back(answers);
  const auto find_rule = [&](const std::string& name) -> std::optional<Strategy<Term>> {
    try {
      return library.rule(name);
    } catch (const support::InputError&) {
      return std::nullopt;
    }
  };
  detail::SaturationSteps steps(trace, library);
  const auto find_step = [&](const std::string& name, const Term& after) { return steps.find(name, after); };
  return trace::verify<Term>(trace, find_rule, options, find_step);
}

}  // namespace hoist::builtin
