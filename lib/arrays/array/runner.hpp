#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "builtins.hpp"
#include "hoist/support/nearest_name.hpp"
#include "hoist/term/binders.hpp"
#include "scope.hpp"

namespace hoist::array::detail {

/// A lambda in its scope, or a primitive that has some of its arguments.
template <class Value>
struct Function {
  Term lambda;
  typename Scope<Value>::Pointer scope;
  std::span<const Builtin> ways = {};
  std::vector<Value> arguments = {};
};

/// The lambda calculus of the language. `Value` has a member `function`, null for data. What data is, and
/// what the primitives do with it, is for a subclass to say.
template <class Value>
class Runner {
 public:
  using ScopePointer = typename Scope<Value>::Pointer;

  Runner(const Term& program, const term::SourceMap* places, std::uint64_t max_steps)
      : trail_(places), steps_left_(max_steps) {
    std::unordered_set<const void*> seen;
    std::unordered_set<const void*> held;
    term::for_each_subterm(program, [&](const Term& parent, std::uint32_t /*binders*/) {
      if (parent.size() < least_remembered_size || !seen.insert(parent.identity()).second) return false;
      for (const Term& child : parent.children()) {
        if (child.size() >= least_remembered_size && !held.insert(child.identity()).second) {
          shared_.insert(child.identity());
        }
      }
      return true;
    });
  }
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  [[nodiscard]] static ScopePointer empty_scope() { return std::make_shared<const Scope<Value>>(); }

  virtual Value run(const Term& term, const ScopePointer& scope) {
    if (term.is(Term::Kind::variable)) {
      if (const Value* value = find_variable(scope.get(), term.index())) return *value;
    }
    if (shared_.empty() || !shared_.contains(term.identity())) return run_once(term, scope);
    // A closed term has one value wherever the sizes are the same.
    const Scope<Value>* home = scope.get();
    while (term.loose() == 0 && home->sizes.empty() && home->outer) home = home->outer.get();
    for (const auto& [identity, value] : home->computed) {
      if (identity == term.identity()) return value;
    }
    Value value = run_once(term, scope);
    if (!value.function && !is_modelling_)
      home->computed.emplace_back(term.identity(), value);  // a closure would hold its scope
    return value;
  }

  Value apply(Value callee, std::span<const Value> arguments) {
    for (const Value& argument : arguments) {
      if (!callee.function) fail("too many arguments: " + describe(callee) + " is not a function");
      const std::shared_ptr<const Function<Value>> function = std::move(callee.function);
      if (function->lambda) {
        Scope<Value> inner{argument, function->scope};
        if (function->lambda.parameter_type()) bind_declared(function->lambda, inner);
        callee = run(function->lambda[0], std::make_shared<const Scope<Value>>(std::move(inner)));
      } else {
        std::vector<Value> given = function->arguments;
        given.push_back(argument);
        callee = call(function->ways, std::move(given));
      }
    }
    return callee;
  }

 protected:
  /// A whole one from 2^63 on is a `u64`.
  virtual Value number(const Term& literal) = 0;
  virtual Value list(std::vector<Value> elements) = 0;
  /// `if`, with its branches not yet run.
  virtual Value conditional(const Term& term, const ScopePointer& scope) = 0;
  virtual Value primitive(const Builtin& builtin, std::span<const Value> arguments) = 0;
  virtual Value let_result(const Value& /*bound*/, Value body) { return body; }
  /// Checks the value of `scope` against the parameter's declared type, and binds that type's sizes.
  virtual void bind_declared(const Term& lambda, Scope<Value>& scope) = 0;
  [[nodiscard]] virtual bool is_array(const Value& value) const = 0;
  [[nodiscard]] virtual std::string describe_data(const Value& value) const = 0;
  [[noreturn]] virtual void out_of_steps() = 0;

  [[noreturn]] void fail(std::string message, std::string fix = {}) const {
    trail_.fail(std::move(message), std::move(fix));
  }
  [[nodiscard]] Trail& trail() { return trail_; }

  void spend(std::uint64_t steps) {
    if (steps > steps_left_) out_of_steps();
    steps_left_ -= steps;
  }

  [[nodiscard]] std::string describe(const Value& value) const {
    if (!value.function) return describe_data(value);
    if (value.function->lambda) return "a function of '" + std::string(value.function->lambda.name()) + "'";
    const Builtin& builtin = value.function->ways.front();
    return "'" + std::string(builtin.name) + "' with " + std::to_string(value.function->arguments.size()) +
           " of its " + std::to_string(builtin.parameters.size()) + " arguments";
  }

  /// Only the shape of what is being computed matters, so its numbers may be wrong, and are not remembered.
  bool is_modelling_ = false;

 private:
  /// Smaller terms cost less to run again than to look up.
  static constexpr std::uint32_t least_remembered_size = 16;

  static Value function_value(Function<Value> function) {
    Value value;
    value.function = std::make_shared<const Function<Value>>(std::move(function));
    return value;
  }

  std::vector<Value> run_all(std::span<const Term> terms, const ScopePointer& scope) {
    std::vector<Value> values;
    values.reserve(terms.size());
    for (const Term& term : terms) values.push_back(run(term, scope));
    return values;
  }

  Value run_once(const Term& term, const ScopePointer& scope) {
    const Trail::Step step(trail_, term);
    spend(1);
    try {
      return run_node(term, scope);
    } catch (const std::overflow_error& error) {
      fail(error.what());
    }
  }

  Value run_node(const Term& term, const ScopePointer& scope) {
    switch (term.kind()) {
      case Term::Kind::integer:
      case Term::Kind::real:
        return number(term);
      case Term::Kind::list:
        return list(run_all(term.children(), scope));
      case Term::Kind::lambda:
        return function_value({term, scope});
      case Term::Kind::let: {
        const auto inner = std::make_shared<const Scope<Value>>(Scope<Value>{run(term[0], scope), scope});
        return let_result(inner->value, run(term[1], inner));
      }
      case Term::Kind::apply: {
        Value callee = run(term[0], scope);
        return apply(std::move(callee), run_all(term.children().subspan(1), scope));
      }
      case Term::Kind::call:
        return run_call(term, scope);
      case Term::Kind::string:
        fail("the array language has no strings");
      case Term::Kind::big_integer:
        if (term.is_negative() || term.limbs().size() > 1)
          fail("this number does not fit in a 64-bit integer");
        return number(term);
      default:
        fail("this variable is not bound");
    }
  }

  Value run_call(const Term& term, const ScopePointer& scope) {
    if (term.arity() == 0) {
      if (const Value* size = find_size(scope.get(), term.symbol())) return *size;
    }
    const std::span<const Builtin> ways = builtins_named(term.symbol());
    if (ways.empty()) {
      fail("unknown name '" + std::string(term.name()) + "'",
           support::did_you_mean(term.name(), builtin_names()));
    }
    if (ways.front().name == "if" && term.arity() == 3) return conditional(term, scope);
    return call(ways, run_all(term.children(), scope));
  }

  Value call(std::span<const Builtin> ways, std::vector<Value> arguments) {
    const std::size_t most = ways.back().parameters.size();
    if (arguments.size() > most) {
      fail("'" + std::string(ways.front().name) + "' takes " + std::to_string(most) +
           (most == 1 ? " argument" : " arguments") + ", not " + std::to_string(arguments.size()));
    }
    const Builtin* builtin =
        select_builtin(ways, arguments.size(), !arguments.empty() && is_array(arguments.back()));
    if (builtin == nullptr) return function_value({{}, nullptr, ways, std::move(arguments)});
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const char wanted = builtin->parameters[index];
      const Value& given = arguments[index];
      if ((wanted == 'f') == (given.function != nullptr) && (wanted != 'a' || is_array(given))) continue;
      fail("argument " + std::to_string(index + 1) + " of '" + std::string(builtin->name) + "' must be " +
           (wanted == 'f'   ? "a function"
            : wanted == 'a' ? "an array"
            : wanted == 'n' ? "a size"
                            : "data") +
           ", but is " + describe(given));
    }
    if (!builtin->definition) return primitive(*builtin, arguments);
    return apply(function_value({builtin->definition, empty_scope()}), arguments);
  }

  Trail trail_;
  std::uint64_t steps_left_;
  /// The subterms that the program holds more than once.
  std::unordered_set<const void*> shared_;
};

}  // namespace hoist::array::detail
