// The types of subterms, as facts that last from one step of a run to the next.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "analysis.hpp"
#include "elaborator.hpp"
#include "hoist/core/analysis.hpp"
#include "hoist/term/traversal.hpp"

namespace hoist::array::detail {
namespace {

/// A node's type depends on its scope, so its fact is a table, which is filled in as scopes come up.
/// Null stands for an error.
struct TypeByScope {
  using Value = std::shared_ptr<std::map<const Scope<Typed>*, const Expr*>>;

  std::optional<Value> operator()(const Term& /*node*/, Facts<Term>& /*facts*/) const {
    return std::make_shared<Value::element_type>();
  }
};

/// A base, so that it is made before the elaborator that fills it.
struct TypingPool {
  Program typed;
};

/// The type checker, made to check a node once in each scope. It forgets all about a value but its type, so a
/// step that keeps the type of a `let`'s value keeps the scope of its body.
class Typing final : TypingPool, Elaborator {
 public:
  Typing() : Elaborator(Term::integer(0), nullptr, typed) {}

  /// The scopes only grow, and the elaborator's steps are limited.
  [[nodiscard]] bool is_worn_out() const { return is_out_of_steps_ || scopes_.size() > 100'000; }

  std::vector<Type> types_of(const Term& term, Context& context) {
    std::vector<Type> types = term.loose() == 0 ? types_in({root_}, term) : std::vector<Type>();
    return types.empty() ? types_in(scopes_here(context), term) : types;
  }

 private:
  /// All the scopes in which the program runs a term: a function may be used at several types. None if they
  /// are unknown.
  using Scopes = std::vector<ScopePointer>;

  [[noreturn]] void out_of_steps() override {
    is_out_of_steps_ = true;
    fail("the program is too large");
  }

  Typed run(const Term& term, const ScopePointer& given) override {
    if (term.arity() == 0) return Elaborator::run(term, given);
    const ScopePointer scope = interned(given);
    if (term.identity() == probe_.identity()) {
      if (std::ranges::count(probed_, scope) == 0) probed_.push_back(scope);
      return run(term[0], scope);
    }
    // Until it is differentiated, a gradient is known only to have the type of the point where it is taken.
    if (term.arity() == 2 && term.is(Term::Kind::call) && term.name() == "gradient")
      return run(term[1], scope);
    const auto table = facts_.of(TypeByScope(), term).value_or(nullptr);
    if (!table) fail("the run has stopped");
    if (const auto known = table->find(scope.get()); known != table->end()) {
      if (known->second == nullptr) fail("this is ill typed");
      return {known->second};
    }
    table->emplace(scope.get(), nullptr);  // stays if the check throws
    Typed value = type_alone(Elaborator::run(term, scope));
    table->erase(scope.get());
    if (!value.function) table->emplace(scope.get(), value.expr);  // a function would hold its node
    return value;
  }

  /// An integer may be a size, and so may a part of a pair: those stay as they are.
  Typed type_alone(const Typed& value) {
    if (value.expr == nullptr || value.expr->is(Primitive::pair)) return value;
    const Type& type = value.expr->type;
    if (type == Type(Scalar::integer) && value.expr->free == 0) return value;
    const auto hash = static_cast<std::int64_t>(std::hash<std::string>()(type.to_string()) >> 8U);
    return {typed.pool.intern({.primitive = Primitive::parameter, .type = type, .integer = hash})};
  }

  /// The one scope that has these types.
  ScopePointer interned(const ScopePointer& scope) {
    if (!scope->outer) return root_;
    if (is_interned_.contains(scope.get())) return scope;
    Scope<Typed> made{type_alone(scope->value), interned(scope->outer), scope->sizes};
    const Function<Typed>* function = made.value.function.get();
    std::vector<const void*> key{made.outer.get(), made.value.expr, function, nullptr};
    if (function != nullptr && function->lambda)
      key = {made.outer.get(), nullptr, function->lambda.identity(), function->scope.get()};
    for (const auto& [name, size] : made.sizes) key.insert(key.end(), {name.name().data(), size.expr});
    ScopePointer& kept = scopes_[std::move(key)];
    if (!kept) {
      kept = std::make_shared<const Scope<Typed>>(std::move(made));
      is_interned_.insert(kept.get());
    }
    return kept;
  }

  template <class Check>
  static bool passes(const Check& check) {
    try {
      on_large_stack(check);
      return true;
    } catch (const support::InputError&) {
      return false;
    }
  }

  std::vector<Type> types_in(const Scopes& scopes, const Term& term) {
    std::vector<Type> types;
    for (const ScopePointer& scope : scopes) {
      Typed value;
      if (!passes([&] { value = run(term, scope); }) || value.function) return {};
      types.push_back(value.expr->type);
    }
    return types;
  }

  /// Costs only the part of the path that is new since the last call.
  Scopes scopes_here(Context& context) {
    const Path path = context.path();
    along_path_.resize(
        std::min(along_path_.size(), path.kept_since(std::exchange(stamp_, path.stamp())) + 1));
    while (along_path_.size() <= context.depth())
      along_path_.push_back(scopes_below(context, along_path_.size() - 1));
    return along_path_.back();
  }

  Scopes scopes_below(Context& context, std::size_t level) {
    const Ancestor<Term> parent = context.ancestor<Term>(level);
    if (!parent.node.binds(parent.index) || along_path_[level].empty()) return along_path_[level];
    if (parent.node.is(Term::Kind::lambda)) return scopes_of_calls(context, level);
    Scopes inner;
    for (const ScopePointer& scope : along_path_[level]) {
      Typed value;
      if (!passes([&] { value = run(parent.node[0], scope); })) return {};
      inner.push_back(interned(std::make_shared<const Scope<Typed>>(Scope<Typed>{value, scope})));
    }
    return inner;
  }

  /// Runs the nearest ancestor of a function that is data, and so holds all its calls, with a probe around
  /// the function's body.
  Scopes scopes_of_calls(Context& context, std::size_t level) {
    Term user = probe_ = Term::call("id", {context.ancestor<Term>(level).node[0]});
    probed_.clear();
    for (++level; level-- > 0;) {
      const Ancestor<Term> ancestor = context.ancestor<Term>(level);
      user = ancestor.node.with_child(ancestor.index, user);
      bool is_data = true;
      for (const ScopePointer& scope : along_path_[level]) {
        if (!passes([&] { is_data = !run(user, scope).function && is_data; })) return {};
      }
      if (is_data) return probed_;
    }
    typed.signature = {};
    return passes([&] { run_program(user); }) ? probed_ : Scopes();
  }

  Facts<Term> facts_;
  ScopePointer root_ = empty_scope();
  std::map<std::vector<const void*>, ScopePointer> scopes_;
  std::unordered_set<const Scope<Typed>*> is_interned_;
  std::vector<Scopes> along_path_{{root_}};  // of the root, and of each node down to the last one asked about
  std::uint64_t stamp_ = 0;
  Term probe_;
  Scopes probed_;
  bool is_out_of_steps_ = false;
};

}  // namespace

std::vector<Type> types_here(const Term& term) {
  Context* context = Context::current();
  if (context == nullptr) {
    return hoist::detail::RunScope::in_new_context([&](Context& /*made*/) { return types_here(term); });
  }
  auto& typing = context->local<std::unique_ptr<Typing>>();
  if (typing) {
    std::vector<Type> types = typing->types_of(term, *context);
    if (!typing->is_worn_out()) return types;
  }
  typing = std::make_unique<Typing>();
  return typing->types_of(term, *context);
}

}  // namespace hoist::array::detail
