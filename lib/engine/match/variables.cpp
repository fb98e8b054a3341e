#include "hoist/match/detail/variables.hpp"

#include <algorithm>
#include <string>

#include "hoist/support/diagnostic.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::matching {
namespace {

bool are_the_binders_in_order(std::span<const Term> arguments, std::uint32_t depth) {
  return arguments.size() == depth && std::ranges::all_of(arguments, [&](const Term& argument) {
           return argument.is(term::Kind::variable) && argument.index() == --depth;
         });
}

std::string way_of_writing(term::Symbol name, bool is_run, std::size_t parameters) {
  std::string text = "`?" + std::string(name.name()) + (is_run ? "..." : "");
  for (std::size_t i = 0; i < parameters; ++i) text += i == 0 ? "[_" : ", _";
  return text + (parameters == 0 ? "`" : "]`");
}

}  // namespace

Term place(const Term& value, std::span<const Term> arguments, std::uint32_t depth) {
  if (value.loose() == 0 || are_the_binders_in_order(arguments, depth)) return value;
  if (arguments.empty()) return term::shift(value, depth);
  if (depth == 0) return term::instantiate(value, arguments);
  const auto count = static_cast<std::uint32_t>(arguments.size());
  return term::map_loose(value, [&](std::uint32_t index) {
    return index < count ? arguments[count - 1 - index] : Term::variable(index - count + depth);
  });
}

std::uint32_t Variables::declare(const Term& use, const support::Place& place) {
  if (std::ranges::find(all_, use.symbol(), &Variable::name) == all_.end()) {
    all_.push_back({.name = use.symbol(),
                    .is_run = use.is(term::Kind::meta_run),
                    .binders = std::vector<std::uint32_t>(use.arity())});
  }
  return find(use, place);
}

std::uint32_t Variables::declare_unnamed() {
  all_.emplace_back();
  return static_cast<std::uint32_t>(all_.size() - 1);
}

void Variables::forget_names(std::size_t first) {
  for (Variable& variable : std::span(all_).subspan(first)) variable.name = {};
}

std::uint32_t Variables::find(const Term& use, const support::Place& place) const {
  const bool is_run = use.is(term::Kind::meta_run);
  if (use.symbol().empty())
    throw support::InputError(place, "`?` stands only in a pattern",
                              "give the variable a name, such as `?x`");
  const auto found = std::ranges::find(all_, use.symbol(), &Variable::name);
  if (found == all_.end()) {
    throw support::InputError(place, way_of_writing(use.symbol(), is_run, 0) + " is not bound",
                              "bind it on the left side, or in an earlier condition");
  }
  if (found->is_run != is_run || found->binders.size() != use.arity()) {
    throw support::InputError(place,
                              way_of_writing(use.symbol(), found->is_run, found->binders.size()) +
                                  " is also written " + way_of_writing(use.symbol(), is_run, use.arity()),
                              "write a variable the same way throughout its rule");
  }
  return static_cast<std::uint32_t>(found - all_.begin());
}

}  // namespace hoist::pack::matching
