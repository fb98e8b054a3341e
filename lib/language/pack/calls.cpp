#include "hoist/pack/detail/calls.hpp"

#include <algorithm>

#include "hoist/match/clauses.hpp"
#include "hoist/match/detail/exact.hpp"
#include "hoist/match/detail/pattern.hpp"
#include "hoist/term/binders.hpp"

namespace hoist::pack::detail {
namespace {

class CallFinder {
 public:
  CallFinder(const Body& body, Catalog& catalog) : body_(body), catalog_(catalog) {}

  std::vector<Called> find() {
    add_tests(body_.left);
    for (const Condition& condition : body_.conditions) {
      add_tests(condition.pattern);
      add_calls(condition.value, true);
      if (!condition.pattern) add_subject_function(condition.value);
    }
    add_calls(body_.right, false);
    return std::move(found_);
  }

 private:
  [[nodiscard]] support::Place place_of(const Term& part) const {
    return body_.pack != nullptr ? body_.pack->place_of(part) : support::Place();
  }

  void add_tests(const Term& pattern) {
    if (!pattern) return;
    term::for_each_part(pattern, [&](const Term& part, std::uint32_t) {
      if (!part.is(term::Form::test) || matching::kinds_named(part[1].name()) != 0) return true;
      const Term call = Term::call(part[1].symbol(), {part[0]});
      add_call(call);
      add_subject_function(call);
      return true;
    });
  }

  void add_calls(const Term& value, bool in_condition) {
    if (!value) return;
    term::for_each_part(value, [&](const Term& part, std::uint32_t) {
      if (part.is(term::Form::computed)) add_computed_calls(part);
      if (part.is(term::Kind::call) && in_condition) add_call(part);
      if (part.is(term::Kind::call) && !in_condition && body_.is_clause) add_clause(part);
      return !part.is(term::Form::computed);
    });
  }

  void add_computed_calls(const Term& computed) {
    const void* head = nullptr;
    term::for_each_part(computed, [&](const Term& part, std::uint32_t) {
      if (part.is(term::Kind::apply) && part.arity() == 2 && part[0].is(term::Kind::call)) {
        add_applied(part, part[0]);
        head = part[0].identity();
      }
      if (!part.is(term::Kind::call) || part.identity() == head) return true;
      if (matching::find_exact_operation(part.symbol()) != nullptr) add_clause(part);
      if (!is_found(part)) add_call(part);
      for (const auto& function : computed_functions()) {
        if (part.is(function->name) && part.arity() != 0 && !is_found(part))
          found_.push_back({part, function});
      }
      if (part.arity() != 1 || is_found(part) || matching::find_exact_operation(part.symbol()) != nullptr)
        return true;
      add_applied(part, Term::call(part.symbol()));
      add_subject_function(part);
      return true;
    });
  }

  [[nodiscard]] bool is_found(const Term& call) const {
    return std::ranges::any_of(found_, [&](const Called& called) {
      return called.call.head() == call.head() && called.call.arity() == call.arity();
    });
  }

  bool add_clause(const Term& call) {
    const Clause* clause = catalog_.find_clause(call, body_.pack, place_of(call));
    if (clause != nullptr) found_.push_back({.call = call, .clause = clause});
    return clause != nullptr;
  }

  void add_call(const Term& call) {
    if (add_clause(call)) return;
    const auto& named = catalog_.functions(call.symbol());
    for (const auto& function : named) found_.push_back({call, function});
    if (!named.empty()) return;
    if (const Definition* strategy = catalog_.strategy_called(call, body_.pack))
      found_.push_back({.call = call, .strategy = strategy});
  }

  void add_applied(const Term& call, const Term& applied) {
    Expression named{.name = std::string(applied.name()), .place = place_of(call)};
    named.operands.resize(applied.arity());
    if (catalog_.resolve(named, body_.pack)) found_.push_back({.call = call, .applied = applied});
  }

  void add_subject_function(const Term& call) {
    if (!catalog_.registry().accepts_subject_functions() || !call.is(term::Kind::call) || call.arity() != 1 ||
        is_found(call))
      return;
    found_.push_back({call, std::make_shared<Function>(Function{.name = call.symbol(), .on_subject = true})});
  }

  const Body& body_;
  Catalog& catalog_;
  std::vector<Called> found_;
};

}  // namespace

std::vector<Called> calls_in(const Body& body, Catalog& catalog) { return CallFinder(body, catalog).find(); }

}  // namespace hoist::pack::detail
