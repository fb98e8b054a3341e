#include "hoist/pack/registry.hpp"

#include <algorithm>
#include <stdexcept>

namespace hoist::pack {

void Registry::add_pack(std::string name, std::string text) { add_pack({std::move(name), std::move(text)}); }

void Registry::add_pack(PackText pack) {
  std::erase_if(packs_, [&](const PackText& other) { return other.name == pack.name; });
  packs_.push_back(std::move(pack));
}

void Registry::add_rule(std::string name, std::function<std::optional<Term>(const Term&)> rewrite) {
  add_rule(std::move(name), {}, [rewrite = std::move(rewrite)](const Arguments& arguments) -> Strategy<Term> {
    return rule<Term>(arguments.name(), rewrite);
  });
}

void Registry::add_rule(std::string name, Signature signature, Factory make) {
  if (std::ranges::count(signature.parameters, ParameterKind::strategy) != 0) {
    throw std::invalid_argument("the rule '" + name + "' takes a strategy: register it with add_strategy");
  }
  natives_[std::move(name)] = {true, std::move(signature), std::move(make)};
}

void Registry::add_strategy(std::string name, Signature signature, Factory make) {
  natives_[std::move(name)] = {false, std::move(signature), std::move(make)};
}

void Registry::add_function(Function function) {
  std::erase_if(functions_, [&](const auto& earlier) { return earlier->name == function.name; });
  functions_.push_back(std::make_shared<const Function>(std::move(function)));
}

void Registry::add_predicate(std::string_view name, std::function<bool(const Term&)> holds) {
  Function function;
  function.name = term::Symbol(name);
  function.call = [holds = std::move(holds), yes = Term::call("true").share(),
                   no = Term::call("false").share()](std::span<const Term> arguments) -> std::optional<Term> {
    return holds(arguments.front()) ? yes : no;
  };
  add_function(std::move(function));
}

}  // namespace hoist::pack
