#include "prompt_session.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <map>
#include <utility>

#include <hoist/builtin.hpp>
#include <hoist/lint/explain.hpp>
#include <hoist/match/matcher.hpp>
#include <hoist/pack/detail/parser.hpp>
#include <hoist/pack/detail/words.hpp>
#include <hoist/pack/plan.hpp>
#include <hoist/support/nearest_name.hpp>
#include <hoist/term/printer.hpp>

#include "common/interrupt.hpp"
#include "common/memory_watch.hpp"
#include "common/pack_flags.hpp"
#include "common/run_flags.hpp"
#include "common/run_progress.hpp"
#include "pack_report.hpp"

namespace hoist::cli {
namespace {

constexpr std::array<std::string_view, 11> prompt_keywords = {"rule",     "strategy", "test",   "operator",
                                                              "assume",   "meaning",  "sample", "function",
                                                              "analysis", "merge",    "claim"};

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::string quoted_import(const std::string& path) {
  return "import " + term::print(Term::string(path)) + "\n";
}

/// The declarations are a pack, whose name no loaded file may have.
std::string prompt_pack_name(const pack::Library& library) {
  const std::vector<pack::SavedPack> taken = library.save();
  std::string name = "prompt";
  while (std::ranges::count(taken, name, &pack::SavedPack::name) != 0) name += '_';
  return name;
}

/// A clause replaces one that has the same patterns and conditions.
std::string clause_key(const pack::Clause& clause) {
  std::string key = std::string(pack::detail::keyword_of(clause.kind)) + ' ' + term::print(clause.left);
  for (const pack::Condition& condition : clause.conditions) {
    key += (condition.negated ? ", !" : ", ") + term::print(condition.pattern) + " = " +
           term::print(condition.value);
  }
  return key;
}

/// The names of a pack's rules, strategies, functions and analyses.
std::vector<std::string> declared_names(const pack::Pack& pack) {
  std::vector<std::string> names;
  for (const pack::Definition& definition : pack.definitions) names.push_back(definition.name);
  for (const pack::Clause& clause : pack.clauses) {
    if (std::ranges::count(names, clause.name) == 0) names.push_back(clause.name);
  }
  return names;
}

/// Counts the steps that are kept, by rule. Runs of one rule are stored as one entry.
class KeptSteps final : public Observer<Term> {
 public:
  void on_step(const Step<Term>& step) override {
    if (runs_.empty() || runs_.back().first != step.rule) runs_.emplace_back(step.rule, 0);
    ++runs_.back().second;
  }
  void on_reuse(const Step<Term>& step) override { on_step(step); }
  void on_undo(std::uint64_t count) override {
    while (count > 0) {
      const std::uint64_t taken = std::min(count, runs_.back().second);
      count -= taken;
      if ((runs_.back().second -= taken) == 0) runs_.pop_back();
    }
  }

  [[nodiscard]] std::string summary() const {
    std::map<std::string_view, std::uint64_t> counts;
    for (const auto& [rule, count] : runs_) {
      if (!rule.empty()) counts[rule.text()] += count;
    }
    std::string text;
    for (const auto& [rule, count] : counts) {
      text.append(text.empty() ? "fired: " : ", ")
          .append(rule)
          .append(count > 1 ? " x" + std::to_string(count) : "");
    }
    return text.empty() ? "no rule fired" : text;
  }

 private:
  std::vector<std::pair<Name, std::uint64_t>> runs_;
};

/// A native rule has no pattern to compare, so it is simply tried everywhere.
bool report_native(const pack::Library& library, const pack::Plan& native, const Term& whole,
                   bool with_misses) {
  const Strategy<Term> applies = probe(library.strategy(native));
  bool found = false;
  const auto note_place = [&](const Term& node, Context& context) {
    std::cout << native.text << " applies " << pack::describe_site(pack::site_in(context, node)) << '\n';
    return found = true;
  };
  const Strategy<Term> listing = applies >> predicate<Term>("list", note_place);
  static_cast<void>(alltd(Strategy<Term>(try_(listing)))(whole));
  if (!found && with_misses) {
    const RewriteResult<Term> result = topdown(applies)(whole);
    if (result.failed() && !result.failure().reason().empty())
      std::cout << native.text << ": " << result.failure().reason() << '\n';
  }
  return found;
}

bool report_rule(const std::shared_ptr<const pack::Rule>& rule, const Term& whole, bool with_misses) {
  const pack::NearMisses found = pack::find_near_misses(rule, whole);
  for (const pack::Site& site : found.matches) {
    std::cout << rule->name << " applies " << pack::describe_site(site);
    if (const std::optional<Term> result = pack::Matcher(rule).apply(site.subterm)) {
      std::cout << ", giving " << term::print(*result, {.scope = site.scope, .limit = 200});
    }
    std::cout << '\n';
  }
  if (found.match_count > found.matches.size()) {
    std::cout << "and in " << found.match_count - found.matches.size() << " more places\n";
  }
  for (const pack::NearMiss& miss : with_misses ? found.misses : std::vector<pack::NearMiss>()) {
    std::cout << rule->name << " misses " << pack::describe_site(miss.site) << ": " << miss.message << '\n';
  }
  return found.match_count > 0;
}

}  // namespace

std::span<const PromptSession::Verb> PromptSession::verbs() {
  static constexpr auto table = std::to_array<Verb>({
      {"term", "TERM", "make this the current term", &PromptSession::set_term},
      {"read", "FILE", "the same, from a file", &PromptSession::read_term},
      {"apply", "STRATEGY", "rewrite the current term", &PromptSession::apply},
      {"undo", "", "go back to the term before", &PromptSession::undo},
      {"show", "", "print the current term", &PromptSession::show},
      {"matches", "RULE", "list where a rule, or any rule of a strategy, applies",
       &PromptSession::list_matches},
      {"why-not", "RULE", "list where it nearly applies, and what is in the way", &PromptSession::why_not},
      {"load", "PACK", "bring a pack into scope", &PromptSession::load},
      {"reload", "", "read the loaded packs again", &PromptSession::reload},
      {"doc", "NAME", "print a definition and its comment", &PromptSession::describe},
      {"forget", "NAME", "drop what was typed here under that name", &PromptSession::forget},
      {"check", "", "test and lint the loaded packs and what was typed here", &PromptSession::check},
      {"save", "FILE", "write what was typed here as a new pack", &PromptSession::save},
      {"help", "", "print this list", &PromptSession::help},
      {"quit", "", "leave", &PromptSession::quit},
  });
  return table;
}

PromptSession::PromptSession(std::vector<std::string> packs, std::uint64_t fuel) : fuel_(fuel) {
  rebuild(std::move(packs), {});
}

int PromptSession::execute(std::string_view line) {
  line = without_blanks(line);
  if (line.empty() || line.starts_with('#')) return exit_done;
  if (line.starts_with(':')) line.remove_prefix(1);
  if (line.starts_with('$')) return evaluate(std::string(line));
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  const std::string rest(without_blanks(line.substr(word.size())));
  if (std::ranges::count(prompt_keywords, word) != 0) return declare(word, rest);
  const auto verb = std::ranges::find(verbs(),
                                      word == "import" ? "load"
                                      : word == "exit" ? "quit"
                                                       : word,
                                      &Verb::name);
  if (verb == verbs().end()) {
    const std::string nearest = support::did_you_mean(word, vocabulary(""));
    throw support::InputError(
        {}, "unknown command '" + std::string(word) + "'",
        nearest.empty() ? "'term TERM' sets the term, and 'help' lists the commands" : nearest);
  }
  if (rest.empty() != verb->operand.empty()) {
    throw support::InputError("'" + std::string(word) +
                              (rest.empty() ? "' needs a " + std::string(verb->operand) : "' takes nothing"));
  }
  return (this->*verb->action)(rest);
}

std::vector<std::string> PromptSession::vocabulary(const std::string& before) const {
  std::string_view typed = without_blanks(before);
  if (typed.starts_with(':')) typed.remove_prefix(1);
  if (typed == "load" || typed == "read" || typed == "save") return {};
  if (!typed.empty()) {
    std::vector<std::string> names = library_.names();
    for (const pack::Pack* one : loaded_) {
      for (const pack::Clause& clause : one->clauses) {
        if (std::ranges::count(names, clause.name) == 0) names.push_back(clause.name);
      }
    }
    return names;
  }
  std::vector<std::string> words(prompt_keywords.begin(), prompt_keywords.end());
  for (const Verb& verb : verbs()) words.emplace_back(verb.name);
  return words;
}

void PromptSession::rebuild(std::vector<std::string> packs, std::vector<Declaration> declarations) {
  pack::Library library = PackFlags{packs, {}}.load({.keep_builtins = true});
  std::vector<const pack::Pack*> loaded = library.packs();
  std::string text;
  for (const Declaration& declaration : declarations) text += declaration.text;
  for (const pack::Pack* one : loaded) text += "import " + term::print(Term::call(one->name)) + "\n";
  std::erase_if(loaded, [](const pack::Pack* one) { return one->builtin; });
  loaded.push_back(&library.load_text(prompt_pack_name(library), std::move(text)));
  packs_ = std::move(packs);
  declarations_ = std::move(declarations);
  library_ = std::move(library);
  loaded_ = std::move(loaded);
}

int PromptSession::declare(std::string_view keyword, const std::string& rest) {
  Declaration added{{}, std::string(keyword) + " " + rest + "\n"};
  const std::string name = rest.substr(0, rest.find_first_of(" \t(:="));
  if (keyword == "rule" || keyword == "strategy") added.key = added.name = name;
  if (keyword == "operator" || keyword == "meaning") added.key = std::string(keyword) + " " + name;
  if (keyword == "assume") added.key = "assume ";
  pack::Pack alone;
  alone.source = support::make_source("", added.text);
  pack::detail::Errors errors;  // `rebuild` reports them
  pack::detail::parse_pack(alone, errors);
  if (added.key.empty() && errors.diagnostics.empty() && !alone.clauses.empty()) {
    added.key = clause_key(alone.clauses.front());
    added.name = alone.clauses.front().name;
  }
  std::vector<Declaration> declarations = declarations_;
  const auto earlier = std::ranges::find(declarations, added.key, &Declaration::key);
  if (added.key.empty() || earlier == declarations.end()) {
    declarations.push_back(std::move(added));
  } else {
    *earlier = std::move(added);
  }
  rebuild(packs_, std::move(declarations));
  return exit_done;
}

int PromptSession::forget(const std::string& name) {
  std::vector<Declaration> declarations = declarations_;
  if (std::erase_if(declarations, [&](const Declaration& one) { return one.name == name; }) == 0) {
    throw support::InputError({}, "nothing was typed here under the name '" + name + "'",
                              support::did_you_mean(name, declared_names(*loaded_.back())));
  }
  rebuild(packs_, std::move(declarations));
  return exit_done;
}

int PromptSession::evaluate(const std::string& text) {
  const support::SourcePtr source = support::make_source("<term>", text);
  const auto places = std::make_shared<term::SourceMap>();
  const Term value = term::parse(source, {.patterns = true, .places = places.get()}).share();
  const bool needs_term = !pack::detail::pattern_variables(value).empty();
  const pack::Matcher matcher(library_.resolve({.name = text,
                                                .place = {source, 0, text.size()},
                                                .left = Term::meta(term::Symbol("it")),
                                                .right = value,
                                                .places = places}));
  const Strategy<Term> compute = rule<Term>("$( )", [&](const Term& term) { return matcher.apply(term); });
  const MemoryWatch memory;
  const RewriteResult<Term> result = memory.run(compute, needs_term ? current() : Term::integer(0), limits());
  if (result.stopped()) return report_stop(result.stop());
  if (result) {
    print_result(*result);
    return exit_done;
  }
  const std::string reason(result.failure().reason());
  std::cerr
      << support::Diagnostic{.message = "this has no value" + (reason.empty() ? "" : ": " + reason)}.render();
  return exit_failed;
}

int PromptSession::load(const std::string& pack) {
  std::vector<std::string> packs = packs_;
  const bool quoted = pack.size() > 1 && pack.front() == '"' && pack.back() == '"';
  const std::string name = quoted ? pack.substr(1, pack.size() - 2) : pack;
  if (std::ranges::count(packs, name) == 0) packs.push_back(name);
  rebuild(std::move(packs), declarations_);
  return exit_done;
}

int PromptSession::reload(const std::string& /*unused*/) {
  rebuild(packs_, declarations_);
  return exit_done;
}

int PromptSession::push(Term term) {
  history_.push_back(std::move(term));
  return show({});
}

int PromptSession::set_term(const std::string& text) {
  return push(term::parse(support::make_source("<term>", text)));
}

int PromptSession::read_term(const std::string& path) {
  return push(term::parse(support::read_source(path)));
}

int PromptSession::apply(const std::string& expression) {
  const Strategy<Term> strategy = library_.strategy(expression);
  const MemoryWatch memory;
  KeptSteps steps;
  RunOptions options = limits();
  options.observers = {&steps};
  const RewriteResult<Term> result = [&] {
    const Progress progress = run_progress("rewriting", options);
    return memory.run(strategy, current(), options);
  }();
  if (result.stopped()) return report_stop(result.stop());
  if (!result) return report_failure(result, library_, expression, current(), limits());
  std::cerr << steps.summary() << '\n';
  return result.changed() ? push(*result) : show({});
}

int PromptSession::list_matches(const std::string& expression) { return search(expression, false); }

int PromptSession::why_not(const std::string& expression) { return search(expression, true); }

int PromptSession::search(const std::string& expression, bool with_misses) {
  const auto plan = library_.plan(expression);
  bool found = false;
  const Strategy<Term> listing = [&](const Term& whole) {
    for (const auto& rule : library_.rules_in(expression)) found |= report_rule(rule, whole, with_misses);
    for (const pack::Plan* part : pack::reachable(*plan)) {
      if (part->native != nullptr) found |= report_native(library_, *part, whole, with_misses);
    }
    return unchanged(whole);
  };
  const RewriteResult<Term> result = run(listing, current(), limits());
  if (result.stopped()) return report_stop(result.stop());
  if (!found) std::cout << expression << " applies nowhere\n";
  return exit_done;
}

int PromptSession::undo(const std::string& /*unused*/) {
  if (history_.size() < 2) throw support::InputError("there is nothing to undo");
  history_.pop_back();
  return show({});
}

int PromptSession::show(const std::string& /*unused*/) {
  print_result(current());
  return exit_done;
}

int PromptSession::describe(const std::string& name) {
  bool found = false;
  for (const pack::Pack* one : library_.packs()) {
    const auto print_named = [&](const auto& declarations) {
      bool is_first = true;
      for (const auto& declared : declarations) {
        if (declared.name != name && one->name + "." + declared.name != name) continue;
        found = true;
        if (std::exchange(is_first, false)) std::cout << declared.place.to_string() << '\n';
        if (!declared.comment.empty()) std::cout << declared.comment << '\n';
        std::cout << declared.extent.text() << '\n';
      }
    };
    print_named(one->definitions);
    print_named(one->clauses);
  }
  if (found) return exit_done;
  if (std::ranges::count(pack::Library().names(), name) != 0) {
    std::cout << name
              << " is a strategy of the language itself; the manual's page on strategies describes it\n";
    return exit_done;
  }
  throw support::InputError({}, "no loaded pack defines '" + name + "'",
                            support::did_you_mean(name, library_.names()));
}

int PromptSession::check(const std::string& /*unused*/) {
  int status = exit_done;
  for (const pack::Pack* one : loaded_) {
    if (one == loaded_.back() && declarations_.empty() && loaded_.size() > 1) break;
    const PackReport report{one->name, true,
                            pack::check(library_, *one, {.fuel = fuel_, .cancel = &cancel_flag()})};
    print_report(report);
    if (report.check.tests_failed > 0) status = exit_failed;
  }
  return status;
}

int PromptSession::save(const std::string& path) {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
    throw support::InputError({}, "'" + path + "' exists", "choose a new name");
  }
  const pack::Pack& typed = *loaded_.back();
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  std::string text;
  for (const pack::Import& import : typed.imports) {
    if (!import.pack->builtin) {
      text += quoted_import(std::filesystem::proximate(import.pack->source->name, folder).string());
    } else if (std::ranges::any_of(declared_names(*import.pack), [&](const std::string& name) {
                 return std::ranges::any_of(declarations_, [&](const Declaration& declaration) {
                   return declaration.text.find(name) != std::string::npos;
                 });
               })) {
      text += "import " + import.pack->name + "\n";
    }
  }
  if (!text.empty()) text += '\n';
  for (const Declaration& declaration : declarations_) text += declaration.text;
  write_output(path, text);
  return exit_done;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is in the table of verbs
int PromptSession::help(const std::string& /*unused*/) {
  constexpr std::size_t column = 18;
  for (const Verb& verb : verbs()) {
    std::string usage = std::string(verb.name) + " " + std::string(verb.operand);
    usage.resize(column, ' ');
    std::cout << usage << verb.help << '\n';
  }
  std::cout << "A declaration, such as 'rule NAME: LEFT => RIGHT' or 'strategy NAME = ...', is written as in "
               "a pack,\n"
               "and replaces one of the same name. End a line with \\ to go on in the next.\n"
               "A clause of a function or an analysis goes after the others, or replaces one with the same "
               "patterns.\n"
               "'$(EXPRESSION)' prints a value; in it, ?it is the current term.\n";
  return exit_done;
}

int PromptSession::quit(const std::string& /*unused*/) {
  finished_ = true;
  return exit_done;
}

const Term& PromptSession::current() const {
  if (history_.empty()) throw support::InputError({}, "there is no term yet", "set one with 'term TERM'");
  return history_.back();
}

RunOptions PromptSession::limits() const { return {.fuel = fuel_, .cancel = &cancel_flag()}; }

}  // namespace hoist::cli
