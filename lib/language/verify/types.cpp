#include "types.hpp"

#include <algorithm>
#include <string_view>

#include "hoist/match/detail/exact.hpp"

namespace hoist::pack::soundness {
namespace {

using TypeKind = Type::Kind;

// A few meanings or lets can make a type that is exponentially large.
constexpr std::size_t most_type_work = 400'000;
constexpr std::size_t deepest_inference = 600;

}  // namespace

TypeId Types::make(TypeKind kind, TypeId first, TypeId second) {
  links_.push_back(static_cast<TypeId>(nodes_.size()));
  nodes_.push_back({kind, first, second});
  return links_.back();
}

TypeId Types::root(TypeId id) const {
  while (links_[id] != id) id = links_[id];
  return id;
}

bool Types::occurs(TypeId variable, TypeId within) {
  for (std::vector<TypeId> pending{within}; !pending.empty();) {
    const TypeId id = root(pending.back());
    pending.pop_back();
    if (id == variable || ++work_ > most_type_work) return true;
    if (nodes_[id].kind >= TypeKind::array) pending.push_back(nodes_[id].first);
    if (nodes_[id].kind > TypeKind::array) pending.push_back(nodes_[id].second);
  }
  return false;
}

void Types::unify(TypeId left, TypeId right) {
  for (std::vector<std::pair<TypeId, TypeId>> pending{{left, right}};
       !pending.empty() && ++work_ < most_type_work;) {
    TypeId a = root(pending.back().first);
    TypeId b = root(pending.back().second);
    pending.pop_back();
    if (a == b) continue;
    if (nodes_[a].kind < nodes_[b].kind) std::swap(a, b);
    const Type wider = nodes_[a];
    const Type other = nodes_[b];
    if (other.kind == TypeKind::variable ||
        (other.kind == TypeKind::integer && wider.kind == TypeKind::size)) {
      if (!occurs(b, a)) links_[b] = a;
      if (links_[b] != a && wider.kind == TypeKind::function) has_misplaced_function_ = true;
    } else if (wider.kind == other.kind && wider.kind >= TypeKind::array) {
      pending.emplace_back(wider.first, other.first);
      if (wider.kind != TypeKind::array) pending.emplace_back(wider.second, other.second);
    } else if (wider.kind == TypeKind::function) {
      has_misplaced_function_ = true;
    }
  }
}

bool Types::same(TypeId left, TypeId right) const {
  const Type& a = (*this)[left];
  const Type& b = (*this)[right];
  if (a.kind != b.kind) return false;
  return (a.kind < TypeKind::array || same(a.first, b.first)) &&
         (a.kind <= TypeKind::array || same(a.second, b.second));
}

std::size_t Types::size(TypeId id, std::size_t limit) const {
  const Type& type = (*this)[id];
  std::size_t total = 1;
  if (type.kind >= TypeKind::array && total <= limit) total += size(type.first, limit - total);
  if (type.kind > TypeKind::array && total <= limit) total += size(type.second, limit - total);
  return total;
}

TypeId Types::of_variable(term::Symbol name) {
  const auto [entry, is_new] = variables_.try_emplace(name);
  if (is_new) entry->second = make();
  return entry->second;
}

TypeId Types::infer(const Term& term, std::vector<TypeId> scope) {
  Frame frame{std::move(scope)};
  return infer_in(term, frame);
}

TypeId Types::infer_in(const Term& term, Frame& frame) {
  if (++work_ > most_type_work || depth_ > deepest_inference) return make();
  if (term.is(term::Kind::variable) && term.index() < frame.scope.size()) {
    return frame.scope[frame.scope.size() - 1 - term.index()];
  }
  if (term.is(term::Kind::lambda) || term.is(term::Kind::let)) return infer_binder(term, frame);
  if (term.is(term::Form::computed)) {
    Frame inside{frame.scope, true, true};
    return infer_in(term[0], inside);
  }
  std::vector<TypeId> children;
  ++depth_;
  for (const Term& child : term.children()) children.push_back(infer_in(child, frame));
  TypeId type = make();
  if (term.is(term::Kind::string)) {
    type = make(TypeKind::string);
  } else if (term.is(term::Kind::list)) {
    for (const TypeId element : children) unify(type, element);
    type = make(TypeKind::array, type);
  } else if (term.is(term::Kind::meta)) {
    type = applied(of_variable(term.symbol()), children);
  } else if (term.is(term::Kind::apply)) {
    type = applied(children.front(), std::span(children).subspan(1));
  } else if (term.is(term::Kind::call) && frame.computed) {
    type = infer_computed_call(term, children);
  } else if (term.is(term::Kind::call) && term.has_attributes()) {
    type = infer_attributed(term, std::move(children), frame);
  } else if (term.is(term::Kind::call)) {
    type = infer_call(term.symbol(), std::move(children), frame.standard);
  }
  --depth_;
  return type;
}

TypeId Types::infer_binder(const Term& term, Frame& frame) {
  std::unordered_map<term::Symbol, TypeId> letters;
  ++depth_;
  const TypeId bound = term.is(term::Kind::let) ? infer_in(term[0], frame)
                       : term.parameter_type()  ? from_signature(term.parameter_type(), letters)
                                                : make();
  frame.scope.push_back(bound);
  const TypeId body = infer_in(term.children().back(), frame);
  frame.scope.pop_back();
  --depth_;
  return term.is(term::Kind::let) ? body : make(TypeKind::function, bound, body);
}

TypeId Types::applied(TypeId function, std::span<const TypeId> arguments) {
  for (const TypeId argument : arguments) {
    const TypeId result = make();
    unify(function, make(TypeKind::function, argument, result));
    function = result;
  }
  return function;
}

TypeId Types::infer_attributed(const Term& call, std::vector<TypeId> arguments, Frame& frame) {
  const Sense* sense = meanings_->find(call);
  if (sense == nullptr) return make();
  for (const Term& attribute : sense->attributes) {
    if (attribute[0].is(term::Kind::meta))
      arguments.push_back(infer_in(call.attribute(attribute.symbol()), frame));
  }
  return infer_sense(*sense, arguments);
}

TypeId Types::infer_computed_call(const Term& call, std::span<const TypeId> arguments) {
  const matching::ExactOperation* operation = matching::find_exact_operation(call.symbol());
  if (!meanings_->clauses_of(call.symbol()).empty()) return make();
  if (operation != nullptr && operation->standard == nullptr && operation->arity == arguments.size()) {
    const TypeId integer = make(TypeKind::integer);
    for (const TypeId argument : arguments) unify(integer, argument);
    return integer;
  }
  const bool is_standard = operation != nullptr
                               ? operation->arity == arguments.size()
                               : call.name() == "if" || call.name() == "true" || call.name() == "false";
  return is_standard ? infer_call(call.symbol(), {arguments.begin(), arguments.end()}, true) : make();
}

TypeId Types::infer_call(term::Symbol symbol, std::vector<TypeId> arguments, bool standard) {
  const Sense* sense = meanings_->find(symbol, arguments.size(), standard);
  if (sense == nullptr) return make();
  const std::size_t given = arguments.size();
  while (arguments.size() < sense->arity) arguments.push_back(make());
  TypeId type = infer_sense(*sense, std::span(arguments).first(sense->arity));
  for (std::size_t i = sense->arity; i-- > given;) type = make(TypeKind::function, arguments[i], type);
  return applied(type, std::span(arguments).subspan(sense->arity));
}

TypeId Types::infer_sense(const Sense& sense, std::span<const TypeId> arguments) {
  if (sense.operation != nullptr) return infer_operation(*sense.operation, arguments);
  std::vector<TypeId> signature;
  const auto open = std::ranges::find(open_senses_, &sense, [](const auto& entry) { return entry.first; });
  if (sense.primitive != nullptr) {
    std::unordered_map<term::Symbol, TypeId> letters;
    for (const Term& part : sense.signature.children()) signature.push_back(from_signature(part, letters));
  } else if (open != open_senses_.end()) {
    signature = open->second;
  } else {
    Frame frame{{arguments.begin(), arguments.end()}, sense.standard};
    signature = frame.scope;
    signature.push_back(make());
    open_senses_.emplace_back(&sense, signature);
    unify(signature.back(), infer_in(sense.body, frame));
    open_senses_.pop_back();
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) unify(signature[i], arguments[i]);
  return signature.back();
}

TypeId Types::infer_operation(const matching::ScalarOperation& operation, std::span<const TypeId> arguments) {
  using Sort = matching::ScalarOperation::Sort;
  // A pack's meanings are evaluated as conditions are, where more symbols need integers.
  const auto meaning = open_senses_.empty() ? operation.meaning : operation.in(matching::Dialect::conditions);
  const bool is_arithmetic = operation.sort == Sort::arithmetic;
  if (is_arithmetic && meaning.on_floats != nullptr) {
    arithmetic_.push_back({arguments.front(), arguments.back(), make()});
    return arithmetic_.back()[2];
  }
  const TypeId operand = make(is_arithmetic                   ? TypeKind::integer
                              : operation.sort == Sort::logic ? TypeKind::truth
                                                              : TypeKind::variable);
  for (const TypeId argument : arguments) unify(operand, argument);
  return is_arithmetic ? operand : make(TypeKind::truth);
}

void Types::finish() {
  // First where an array is known to take part: a number beside it stays a number.
  const auto is_array = [&](TypeId id) { return (*this)[id].kind == TypeKind::array; };
  std::vector<Arithmetic> waiting = std::move(arithmetic_);
  for (std::size_t before = 0; before != waiting.size();) {
    before = waiting.size();
    std::erase_if(waiting, [&](const Arithmetic& types) {
      const auto* array = std::ranges::find_if(types, is_array);
      if (array == types.end()) return false;
      for (const TypeId type : types) unify(*array, type);
      return true;
    });
  }
  for (const Arithmetic& types : waiting) {
    // An index times a float is a float, and says nothing about the float.
    const auto is_real = [&](TypeId id) { return (*this)[id].kind == TypeKind::real; };
    const auto* real = std::ranges::find_if(types, is_real);
    for (const TypeId type : types) unify(real != types.end() ? *real : types[2], type);
  }
}

TypeId Types::from_signature(const Term& text, std::unordered_map<term::Symbol, TypeId>& letters) {
  const std::string_view name = text.name();
  if ((text.is(term::Kind::list) && text.arity() == 1) || (name == "array" && text.arity() == 2)) {
    return make(TypeKind::array, from_signature(text.children().back(), letters));
  }
  if (text.arity() == 2 && (name == "to" || name == "pair" || name == "tuple")) {
    const TypeId first = from_signature(text[0], letters);
    return make(name == "to" ? TypeKind::function : TypeKind::pair, first, from_signature(text[1], letters));
  }
  if (name == "size" || name == "idx") return make(TypeKind::size);
  if (const auto* sized = matching::find_sized_type(name))
    return make(sized->is_real ? TypeKind::real : TypeKind::integer);
  if (name == "int") return make(TypeKind::integer);
  if (name == "real") return make(TypeKind::real);
  if (name == "bool") return make(TypeKind::truth);
  const auto [entry, is_new] = letters.try_emplace(text.symbol());
  if (is_new) entry->second = make();
  return entry->second;
}

}  // namespace hoist::pack::soundness
