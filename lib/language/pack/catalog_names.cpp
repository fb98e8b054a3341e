#include <algorithm>
#include <utility>

#include "hoist/match/functions.hpp"
#include "hoist/pack/detail/catalog.hpp"
#include "hoist/pack/detail/saturation.hpp"
#include "hoist/support/nearest_name.hpp"
#include "hoist/term/printer.hpp"

namespace hoist::pack::detail {
namespace {

constexpr std::string_view builtin_qualifier = "builtin.";

std::string_view take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::string_view word = line.substr(0, line.find_first_of(" \t\r(:=#"));
  line.remove_prefix(word.size());
  return word;
}

bool takes(const Signature& signature, std::size_t count) {
  return signature.variadic ? count >= signature.parameters.size() : count == signature.parameters.size();
}

/// Names from other strategy languages, and ELEVATE's later spellings.
std::string_view foreign_name(std::string_view name) {
  if (name == "oncetd") return "topdown";
  if (name == "oncebu") return "bottomup";
  if (name == "normalize" || name == "normalise" || name == "outermost") return "norm";
  return {};
}

}  // namespace

const std::unordered_multimap<std::string_view, std::string_view>& Catalog::builtin_index() {
  if (builtin_index_) return *builtin_index_;
  // Reading the first words of each line is far cheaper than parsing packs that are not used.
  auto& index = builtin_index_.emplace();
  for (const PackText& pack : registry_.packs()) {
    for (std::string_view rest = pack.text; !rest.empty();) {
      std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      std::string_view word = take_word(line);
      if (word == "native") word = take_word(line);
      if (word == "rule" || word == "strategy") index.emplace(take_word(line), pack.name);
    }
  }
  return index;
}

const Definition* Catalog::own(const Pack& pack, std::string_view name) const {
  const auto& definitions = entries_.at(&pack)->definitions;
  const auto found = definitions.find(name);
  return found == definitions.end() ? nullptr : found->second;
}

std::vector<const Definition*> Catalog::candidates(std::string_view name, const Pack* within) {
  std::vector<const Definition*> found;
  const auto look_in = [&](const Pack& pack) {
    const Definition* definition = own(pack, name);
    if (definition != nullptr && std::ranges::find(found, definition) == found.end())
      found.push_back(definition);
  };
  for (const Pack* pack : visible(within)) look_in(*pack);
  if (within == nullptr && found.empty() && builtins_in_scope()) {
    const auto [first, last] = builtin_index().equal_range(name);
    for (const bool later : {false, true}) {
      if (later && (!found.empty() || find_combinator(name) != nullptr)) break;
      for (auto entry = first; entry != last; ++entry) {
        if (builtin_text(entry->second)->gives_way == later) look_in(builtin(entry->second));
      }
      // Such a pack also gives way to a native of the user's.
      if (later && registry_.natives().contains(name))
        std::erase_if(found, [](const Definition* one) { return !one->native; });
    }
  }
  return found.size() < 2 ? found : nearest_of(found);
}

template <class Declaration>
std::vector<const Declaration*> Catalog::nearest_of(const std::vector<const Declaration*>& found) const {
  const auto shadows = [&](const Pack& near, const Pack& far) {
    if (near.builtin != far.builtin) return far.builtin;
    return &near != &far && std::ranges::count(visible_from(near), &far) != 0;
  };
  std::vector<const Declaration*> nearest;
  for (const Declaration* one : found) {
    if (std::ranges::none_of(found,
                             [&](const Declaration* other) { return shadows(*other->pack, *one->pack); }))
      nearest.push_back(one);
  }
  std::ranges::sort(nearest, {}, [](const Declaration* one) { return one->pack->name; });
  return nearest;
}

const Clause* Catalog::find_clause(std::string_view name, const Pack* within, const support::Place& place) {
  std::vector<const Clause*> found;
  for (const Pack* pack : visible(within)) {
    const auto& clauses = entries_.at(pack)->clauses;
    if (const auto named = clauses.find(name); named != clauses.end()) found.push_back(named->second.front());
  }
  if (found.size() > 1) found = nearest_of(found);
  if (found.size() < 2) return found.empty() ? nullptr : found.front();
  throw support::InputError(
      support::Diagnostic{support::Severity::error,
                          place,
                          "'" + std::string(name) + "' is ambiguous",
                          {{found[0]->place, "it is defined here"}, {found[1]->place, "and here"}},
                          "rename one of them"});
}

const Clause* Catalog::find_clause(const Term& call, const Pack* within, const support::Place& place) {
  const Clause* first = find_clause(call.name(), within, place);
  const auto fits = [&](const Clause* clause) {
    if (!clause->left) return false;
    const auto runs = static_cast<std::size_t>(
        std::ranges::count(clause->left.children(), term::Kind::meta_run, &Term::kind));
    return runs == 0 ? call.arity() == clause->left.arity() : call.arity() + runs >= clause->left.arity();
  };
  const bool has_run = std::ranges::count(call.children(), term::Kind::meta_run, &Term::kind) != 0;
  return first != nullptr &&
                 (has_run || std::ranges::any_of(entries_.at(first->pack)->clauses.at(first->name), fits))
             ? first
             : nullptr;
}

const Clause* Catalog::cost_function(const Callee& callee, const Expression& call, std::size_t index,
                                     const Pack* within) {
  const Expression& cost = call.operands[index];
  const bool is_name = cost.form == Expression::Form::call && cost.qualifier.empty() && cost.operands.empty();
  if (callee.combinator == nullptr || !callee.combinator->is_cost(index) || !is_name) return nullptr;
  return find_clause(Term::call(cost.name, {Term::integer(0)}), within, cost.place);
}

const Definition* Catalog::find(std::string_view name, const Pack* within, const support::Place& place) {
  const std::vector<const Definition*> found = candidates(name, within);
  if (found.size() < 2) return found.empty() ? nullptr : found.front();
  support::Diagnostic ambiguity{support::Severity::error, place, "'" + std::string(name) + "' is ambiguous"};
  for (const Definition* definition : found) {
    ambiguity.notes.push_back({definition->place, "'" + definition->pack->name + "' defines it here"});
    ambiguity.fix +=
        (ambiguity.fix.empty() ? "write " : " or ") + definition->pack->name + "." + definition->name;
  }
  throw support::InputError(std::move(ambiguity));
}

std::vector<const Pack*> Catalog::qualified(std::string_view qualifier, const Pack* within) {
  std::vector<const Pack*> packs;
  for (const Pack* pack : visible(within)) {
    if (pack->name == qualifier && !pack->builtin) packs.push_back(pack);
  }
  if (qualifier.starts_with(builtin_qualifier)) qualifier.remove_prefix(builtin_qualifier.size());
  if (builtin_text(qualifier) != nullptr) packs.push_back(&builtin(qualifier));
  return packs;
}

Callee Catalog::resolve(const Expression& call, const Pack* within) {
  Callee callee;
  const Combinator* combinator = find_combinator(call.name);
  const bool means_rules = combinator != nullptr && combinator->operation == Operation::rules;
  if (call.qualifier.empty()) {
    callee.definition = find(call.name, within, call.place);
  } else {
    callee.packs = qualified(call.qualifier, within);
    for (const Pack* pack : callee.packs) {
      if (callee.definition == nullptr) callee.definition = own(*pack, call.name);
    }
    if (callee.definition == nullptr && (!means_rules || callee.packs.empty())) return {};
    callee.packs.resize(1);
  }

  const auto native = registry_.natives().find(call.name);
  const bool registered = native != registry_.natives().end();
  if (callee.definition != nullptr) {
    if (callee.definition->native && registered) callee.native = &native->second;
    // A rule may be named `not`, `one` or `all`: the number of arguments tells it from the combinator.
    const bool leaves_combinator =
        combinator != nullptr && call.qualifier.empty() &&
        callee.definition->parameters.size() != call.operands.size() &&
        (takes(combinator->signature(), call.operands.size()) || combinator->is_cost(call.operands.size()));
    return leaves_combinator ? Callee{.combinator = combinator} : callee;
  }
  // Programs could register these names before the language had them.
  if (combinator == nullptr || (registered && is_saturation(combinator->operation)))
    return {.native = registered ? &native->second : nullptr};
  callee.combinator = combinator;
  if (means_rules && call.qualifier.empty()) {
    if (within != nullptr) {
      callee.packs = {within};
    } else {
      // In the order of loading, which `save` keeps.
      for (const Pack* pack : loaded_) {
        if (std::ranges::count(scope_, pack) != 0) callee.packs.push_back(pack);
      }
      if (callee.packs.empty()) {
        throw support::InputError(call.place, "'rules' needs a pack", "load one, or write PACK.rules");
      }
    }
  }
  return callee;
}

support::Diagnostic Catalog::explain_unknown(const Expression& call, const Pack* within) {
  support::Diagnostic error{support::Severity::error, call.name_place,
                            "unknown rule or strategy '" + call.name + "'"};
  if (!call.qualifier.empty()) {
    const std::vector<const Pack*> packs = qualified(call.qualifier, within);
    std::vector<std::string> known;
    if (packs.empty()) {
      known = builtin_names();
      for (const Pack* pack : visible(within)) known.push_back(pack->name);
      error.place = call.qualifier_place;
      error.message = "unknown pack '" + call.qualifier + "'";
      error.fix = support::did_you_mean(call.qualifier, known);
      return error;
    }
    for (const Definition& definition : packs.front()->definitions) known.push_back(definition.name);
    error.message = "the pack '" + call.qualifier + "' has no rule or strategy '" + call.name + "'";
    error.fix = support::did_you_mean(call.name, known);
    return error;
  }
  if (const auto elsewhere = builtin_index().find(call.name); elsewhere != builtin_index().end()) {
    const std::string pack(elsewhere->second);
    error.fix = "the built-in pack '" + pack +
                "' has it: " + (within != nullptr ? "add 'import " + pack + "'" : "load that pack too") +
                ", or write " + pack + "." + call.name;
  } else if (const std::string_view ours = foreign_name(call.name); !ours.empty()) {
    error.fix = "here it is called '" + std::string(ours) + "'";
  } else {
    error.fix = support::did_you_mean(call.name, names(within));
  }
  return error;
}

std::string Catalog::name_of(const Definition& definition) {
  const std::vector<const Definition*> found = candidates(definition.name, nullptr);
  if (found.size() == 1 && found.front() == &definition) return definition.name;
  const Pack& pack = *definition.pack;
  const Pack* namesake = pack.builtin ? loaded(pack.name, false) : nullptr;
  const bool hidden = namesake != nullptr && own(*namesake, definition.name) != nullptr;
  return std::string(hidden ? builtin_qualifier : "") + term::print(Term::call(pack.name)) + "." +
         definition.name;
}

std::vector<std::string> Catalog::names(const Pack* within) {
  std::vector<std::string> known;
  for (const Pack* pack : visible(within)) {
    for (const Definition& definition : pack->definitions) known.push_back(definition.name);
  }
  if (within == nullptr && builtins_in_scope()) {
    for (const auto& [name, pack] : builtin_index()) known.emplace_back(name);
  }
  for (const auto& [name, native] : registry_.natives()) {
    if (!builtin_index().contains(name)) known.push_back(name);
  }
  for (const Combinator& combinator : combinators()) known.emplace_back(combinator.name);
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
  return known;
}

void Catalog::index_functions() {
  if (!functions_.empty()) return;
  for (const auto& function : standard_functions()) functions_[function->name].push_back(function);
  for (const auto& function : registry_.functions()) functions_[function->name] = {function};
}

const std::vector<std::shared_ptr<const Function>>& Catalog::functions(term::Symbol name) {
  static const std::vector<std::shared_ptr<const Function>> none;
  index_functions();
  const auto found = functions_.find(name);
  return found == functions_.end() ? none : found->second;
}

std::vector<std::string> Catalog::function_names(const Pack* within) {
  index_functions();
  std::vector<std::string> known;
  for (const auto& [name, functions] : functions_) known.emplace_back(name.name());
  for (const Pack* pack : visible(within)) {
    for (const auto& [name, clauses] : entries_.at(pack)->clauses) known.emplace_back(name);
  }
  std::ranges::sort(known);
  return known;
}

const Definition* Catalog::strategy_called(const Term& call, const Pack* within) {
  if (!call.is(term::Kind::call) || call.arity() != 1) return nullptr;
  const Definition* found =
      find(call.name(), within, within != nullptr ? within->place_of(call) : support::Place());
  return found != nullptr && !found->is_rule() && found->parameters.empty() ? found : nullptr;
}

}  // namespace hoist::pack::detail
