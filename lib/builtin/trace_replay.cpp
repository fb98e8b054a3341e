#include <hoist/builtin/replay.hpp>

#include <utility>
#include <vector>

namespace hoist::builtin {

trace::RecordOptions record_options(const pack::Library& library, std::string_view strategy) {
  trace::RecordOptions options{.strategy = std::string(strategy)};
  for (pack::SavedPack& saved : library.save()) {
    options.packs.push_back({std::move(saved.name), std::move(saved.text), saved.in_scope});
  }
  for (const auto& rule : library.rules_in(strategy)) options.rules.push_back(rule->name);
  return options;
}

pack::Library carried_packs(const trace::Header& header, pack::Registry registry) {
  std::vector<pack::SavedPack> saved;
  for (const trace::PackText& carried : header.packs)
    saved.push_back({carried.name, carried.text, carried.in_scope});
  // Commands such as `compile` add built-in strategies to the user's.
  pack::Library library(std::move(registry), {.keep_builtins = true});
  library.restore(saved);
  return library;
}

trace::Verdict verify(trace::Trace& trace, const pack::Library& library, const RunOptions& options) {
  const auto find_rule = [&](const std::string& name) -> std::optional<Strategy<Term>> {
    try {
      return library.rule(name);
    } catch (const support::InputError&) {
      return std::nullopt;
    }
  };
  return trace::verify<Term>(trace, find_rule, options);
}

}  // namespace hoist::builtin
