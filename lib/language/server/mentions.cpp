#include "mentions.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <utility>

#include "hoist/pack/detail/calls.hpp"
#include "hoist/pack/detail/words.hpp"
#include "hoist/pack/detail/workspace.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::server {
namespace {

using pack::Expression;
using support::Place;

class MentionFinder {
 public:
  explicit MentionFinder(const pack::Draft& draft)
      : pack_(*draft.pack), workspace_(draft.library.workspace()), catalog_(workspace_.catalog()) {}

  std::vector<Mention> find() {
    for (const pack::Import& import : pack_.imports) {
      if (import.pack != nullptr) add_pack(import.place, *import.pack);
    }
    for (const pack::Definition& definition : pack_.definitions) add_definition(definition);
    for (const pack::Clause& clause : pack_.clauses) add_clause(clause);
    owner_ = nullptr;
    for (const pack::Meaning& meaning : pack_.meanings) {
      add_body({&pack_, meaning.left, meaning.right, {}, true});
    }
    for (const pack::Test& test : pack_.tests) {
      add_strategy(test.strategy);
      add_calls({&pack_, Term::integer(0), test.input});
    }
    std::erase_if(found_, [&](const Mention& mention) {
      return mention.place.source != pack_.source || mention.place.length == 0;
    });
    const auto offset = [](const Mention& mention) { return mention.place.offset; };
    std::ranges::stable_sort(found_, {}, offset);
    const auto is_same = [&](const Mention& one, const Mention& other) {
      return offset(one) == offset(other);
    };
    found_.erase(std::unique(found_.begin(), found_.end(), is_same), found_.end());
    return std::move(found_);
  }

 private:
  /// A name that is ambiguous means nothing, and is among the draft's errors.
  template <class Resolve>
  static void unless_ambiguous(const Resolve& resolve) try {
    resolve();
  } catch (const support::InputError&) {
    return;
  }

  void add_pack(const Place& place, const pack::Pack& named) {
    found_.push_back(
        {.kind = Mention::Kind::pack, .place = place, .declaration = {named.source, 0, 0}, .pack = &named});
  }
  void add(const Place& place, const pack::Definition& named) {
    found_.push_back({.kind = Mention::Kind::definition,
                      .place = place,
                      .declaration = named.place,
                      .definition = &named});
  }
  void add(const Place& place, const pack::Clause& first) {
    found_.push_back({.kind = Mention::Kind::function,
                      .place = place,
                      .declaration = first.place,
                      .first_clause = &first});
  }
  void add_parameter(const Place& place, std::size_t index) {
    if (index < owner_->parameter_places.size())
      found_.push_back({Mention::Kind::local, place, owner_->parameter_places[index]});
  }

  void add_definition(const pack::Definition& definition) {
    owner_ = &definition;
    add(definition.place, definition);
    for (std::size_t index = 0; index < definition.parameter_places.size(); ++index)
      add_parameter(definition.parameter_places[index], index);
    if (definition.native) return;
    if (!definition.is_rule()) return add_strategy(definition.body);
    add_body(pack::detail::body_of(definition));
  }

  void add_clause(const pack::Clause& clause) {
    owner_ = nullptr;
    unless_ambiguous([&] {
      if (const pack::Clause* first = catalog_.find_clause(clause.name, &pack_, clause.place))
        add(clause.place, *first);
    });
    add_body(pack::detail::body_of(clause));
  }

  void add_strategy(const Expression& expression) {
    pack::detail::Callee callee;
    const auto parameter =
        owner_ != nullptr ? pack::detail::parameter_index(expression, owner_->parameters) : std::nullopt;
    if (parameter) {
      add_parameter(expression.name_place, *parameter);
    } else if (expression.form == Expression::Form::call && !expression.name.empty()) {
      unless_ambiguous([&] { callee = catalog_.resolve(expression, &pack_); });
      if (callee.definition != nullptr) add(expression.name_place, *callee.definition);
      if (callee && callee.definition == nullptr)
        found_.push_back({Mention::Kind::built_in, expression.name_place});
      if (!expression.qualifier.empty() && !callee.packs.empty())
        add_pack(expression.qualifier_place,
                 callee.definition != nullptr ? *callee.definition->pack : *callee.packs.front());
    }
    for (std::size_t index = 0; index < expression.operands.size(); ++index) {
      if (!callee || workspace_.checker().kind_of(callee, index) == pack::ParameterKind::strategy) {
        add_strategy(expression.operands[index]);
      } else {
        add_argument(expression.operands[index]);
      }
    }
    for (const Term& option : expression.attributes) add_parameters(option);
    add_parameters(expression.term);
  }

  /// In a term, only parameters mean anything.
  void add_argument(const Expression& argument) {
    if (owner_ == nullptr) return;
    if (const auto parameter = pack::detail::parameter_index(argument, owner_->parameters))
      add_parameter(argument.name_place, *parameter);
    for (const Expression& operand : argument.operands) add_argument(operand);
    add_parameters(argument.term);
  }

  void add_parameters(const Term& whole) {
    if (!whole || owner_ == nullptr || whole.loose() == 0) return;
    term::for_each_part(whole, [&](const Term& part, std::uint32_t binders) {
      if (part.is(term::Kind::variable) && part.index() >= binders)
        add_parameter(pack_.place_of(part), owner_->parameters.size() - 1 - (part.index() - binders));
      return true;
    });
  }

  void add_body(const pack::detail::Body& body) {
    std::vector<Term> terms = {body.left, body.right};
    for (const pack::Condition& condition : body.conditions)
      terms.insert(terms.end(), {condition.pattern, condition.value});
    std::erase(terms, Term());
    std::map<std::size_t, Term> variables;
    for (const Term& whole : terms) {
      add_parameters(whole);
      for (const Term& variable : pack::detail::pattern_variables(whole))
        variables.emplace(pack_.place_of(variable).offset, variable);
    }
    std::unordered_map<term::Symbol, Place> firsts;
    for (const auto& [offset, variable] : variables) {
      const Place place{pack_.place_of(variable).source, offset, variable.name().size() + 1};
      found_.push_back(
          {Mention::Kind::local, place, firsts.try_emplace(variable.symbol(), place).first->second});
    }
    add_calls(body);
  }

  /// `calls_in` says which names are called; this finds each place where they are.
  void add_calls(const pack::detail::Body& body) {
    unless_ambiguous([&] {
      callees_ = pack::detail::calls_in(body, catalog_);
      if (callees_.empty()) return;
      add_calls_in(body.left, Region::built);
      add_calls_in(body.right, body.is_clause ? Region::clause : Region::built);
      for (const pack::Condition& condition : body.conditions) {
        add_calls_in(condition.pattern, Region::built);
        add_calls_in(condition.value, Region::evaluated);
      }
    });
  }

  /// What a name stands for: a symbol, a pack's function if there is one, or anything that can be called.
  enum class Region : std::uint8_t { built, clause, evaluated };

  void add_calls_in(const Term& whole, Region region) {
    if (!whole) return;
    term::for_each_part(whole, [&](const Term& part, std::uint32_t /*binders*/) {
      if (part.is(term::Form::computed) && region != Region::evaluated) {
        add_calls_in(part[0], Region::evaluated);
        return false;
      }
      if (part.is(term::Form::test)) add_call(part[1], 1, Region::evaluated);
      if (part.is(term::Kind::apply) && part[0].is(term::Kind::call) && region == Region::evaluated)
        add_applied(part[0]);
      if (part.is(term::Kind::call) && region != Region::built) add_call(part, part.arity(), region);
      return true;
    });
  }

  /// `deep(s)` in `$(deep(s)(?x))`.
  void add_applied(const Term& strategy) {
    Expression call{.name = std::string(strategy.name()),
                    .operands = std::vector<Expression>(strategy.arity())};
    const pack::detail::Callee callee = catalog_.resolve(call, &pack_);
    if (callee.definition != nullptr) add(pack::detail::place_of_name(pack_, strategy), *callee.definition);
    for (std::size_t index = 0; callee && index < strategy.arity(); ++index) {
      const bool is_strategy = workspace_.checker().kind_of(callee, index) == pack::ParameterKind::strategy;
      if (is_strategy && strategy[index].is(term::Kind::call) && strategy.size() < 1000)
        add_applied(strategy[index]);
    }
  }

  void add_call(const Term& named, std::size_t arity, Region region) {
    const auto called = std::ranges::find_if(callees_, [&](const pack::detail::Called& one) {
      return one.call.head() == named.head() && one.call.arity() == arity;
    });
    if (called == callees_.end() || (called->clause == nullptr && region != Region::evaluated)) return;
    const Place place = pack::detail::place_of_name(pack_, named);
    // An operator stands for a call whose name is not written.
    if (!place.source || place.text().find(named.name()) == std::string_view::npos) return;
    if (called->clause != nullptr) return add(place, *called->clause);
    const pack::Definition* definition =
        called->applied ? catalog_.find(named.name(), &pack_, place) : called->strategy;
    if (definition != nullptr) return add(place, *definition);
    found_.push_back({Mention::Kind::built_in, place});
  }

  const pack::Pack& pack_;
  pack::detail::Workspace& workspace_;
  pack::detail::Catalog& catalog_;
  /// The rule or strategy whose parameters are in scope, or null.
  const pack::Definition* owner_ = nullptr;
  std::vector<pack::detail::Called> callees_;
  std::vector<Mention> found_;
};

}  // namespace

std::vector<Mention> find_mentions(const pack::Draft& draft) {
  return draft.pack != nullptr ? MentionFinder(draft).find() : std::vector<Mention>();
}

}  // namespace hoist::server
