#include <algorithm>
#include <charconv>

#include "hoist/match/detail/compiled_rule.hpp"
#include "hoist/match/subject_miss.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/printer.hpp"
#include "rewriter.hpp"

namespace hoist::graph {
namespace {

struct Finding {
  std::size_t score;
  std::string text;
};

/// The matcher shows a value whose definition it does not enter as `<node>`(identity).
std::string with_names(Ir& ir, std::string text) {
  constexpr std::string_view mark = "`<node>`(";
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1)) {
    std::uintptr_t identity = 0;
    const char* end = std::from_chars(&text[at + mark.size()], text.data() + text.size(), identity).ptr;
    if (*end == ')')
      text.replace(at, static_cast<std::size_t>(end + 1 - &text[at]), ir.print(Value(identity)));
  }
  return text;
}

std::string report_on(Ir& ir, const Pass::Compiled& compiled, std::size_t max_places, Context& context) {
  const Action& action = compiled.root();
  const pack::Rule* written = action.rules ? action.plan->entries.front().rule.get() : nullptr;
  std::optional<pack::matching::CompiledRule> pattern;
  if (written != nullptr && action.rules->with_several_roots.empty()) pattern.emplace(*written);

  Editor editor(ir);
  Rewriter rewriter(editor, compiled.vocabulary(), context);
  std::vector<std::string> matches;
  std::vector<Finding> misses;
  for (const Op op : editor.operations()) {
    for (std::size_t i = 0; i < ir.result_count(op) && !context.stopped(); ++i) {
      const Value value = ir.result(op, i);
      if (editor.count_uses(value, 1) == 0) continue;
      Value focus = value;
      Editor::Transaction transaction(editor);
      const Status status = rewriter.apply(action, focus);
      transaction.undo();
      const std::string_view refusal = rewriter.take_refusal();
      if (status == Status::changed) {
        matches.push_back(ir.print(op));
      } else if (!refusal.empty()) {
        misses.push_back({SIZE_MAX, ir.print(op) + "\n     it matches, but " + std::string(refusal)});
      } else if (pattern) {
        rewriter.subject().start(value);
        if (const auto miss = pack::near_miss_at(*pattern, rewriter.subject(), value.id))
          misses.push_back({miss->score, ir.print(op) + "\n     " + with_names(ir, miss->message)});
      }
    }
  }

  std::string text;
  for (std::size_t i = 0; i < std::min(matches.size(), max_places); ++i)
    text += "  it matches at " + matches[i] + '\n';
  if (matches.size() > max_places)
    text += "  and at " + std::to_string(matches.size() - max_places) + " more\n";
  std::ranges::stable_sort(misses, std::greater(), &Finding::score);
  for (std::size_t i = 0; i < std::min(misses.size(), max_places); ++i)
    text += "  " + std::to_string(i + 1) + ". at " + misses[i].text + '\n';
  if (!text.empty()) return text;
  return written != nullptr ? "  nothing resembles " + term::print(written->left) + '\n'
                            : "  it applies nowhere\n";
}

}  // namespace

std::string why_not(Ir& ir, const pack::Library& library, std::string_view rule, std::size_t max_places) {
  const Pass::Compiled compiled(library, rule, false);
  const Action& action = compiled.root();
  if (action.native == nullptr && action.plan->entries.size() != 1)
    throw support::InputError("'" + std::string(rule) + "' is a strategy, not a rule");
  return hoist::detail::RunScope::in_new_context(
      [&](Context& context) { return report_on(ir, compiled, max_places, context); });
}

}  // namespace hoist::graph
