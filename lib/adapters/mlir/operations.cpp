#include "operations.hpp"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/OwningOpRef.h>
#include <mlir/Interfaces/InferTypeOpInterface.h>

#include <mlir/Dialect/Arith/IR/ArithOpsEnums.h.inc>

#include "../numbers.hpp"
#include "hoist/core/context.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/printer.hpp"

#include "traits.hpp"

namespace hoist::graph {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using support::InputError;

thread_local const MlirErrors* listening_errors = nullptr;

template <class Printable>
std::string mlir_text(const Printable& printable) {
  std::string text;
  llvm::raw_string_ostream(text) << printable;
  return text;
}

/// `#arith.overflow<` for `#arith.overflow<nsw>`; empty if the text has another form.
llvm::StringRef opening_of(llvm::StringRef text) {
  return text.starts_with("#") && text.ends_with(">") && text.count('<') == 1
             ? text.take_front(text.find('<') + 1)
             : "";
}

/// Null if the term is no number of that type.
mlir::Attribute number_attribute(const Term& number, mlir::Type type) {
  if (type.isIntOrIndex()) {
    const auto bits = integer_bits(number, type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
    return bits ? mlir::IntegerAttr::get(type, *bits) : nullptr;
  }
  if (const auto real = real_number(number); real && llvm::isa<mlir::FloatType>(type))
    return mlir::FloatAttr::get(type, *real);
  const auto shaped = dyn_cast<mlir::ShapedType>(type);
  if (!llvm::isa<mlir::VectorType, mlir::RankedTensorType>(type) || !shaped.hasStaticShape()) return nullptr;
  const mlir::Attribute element = number_attribute(number, shaped.getElementType());
  return element ? mlir::DenseElementsAttr::get(shaped, element) : nullptr;
}

/// The comparisons of `arith` keep their predicates as plain integers, and print them as words.
std::optional<std::uint64_t> predicate_number(llvm::StringRef operation, llvm::StringRef word) {
  const auto number = [](auto found) {
    return found ? std::optional(static_cast<std::uint64_t>(*found)) : std::nullopt;
  };
  if (operation == "arith.cmpi") return number(mlir::arith::symbolizeCmpIPredicate(word));
  return operation == "arith.cmpf" ? number(mlir::arith::symbolizeCmpFPredicate(word)) : std::nullopt;
}

llvm::StringRef predicate_word(llvm::StringRef operation, std::uint64_t number) {
  if (operation == "arith.cmpi")
    return mlir::arith::stringifyCmpIPredicate(static_cast<mlir::arith::CmpIPredicate>(number));
  return operation == "arith.cmpf"
             ? mlir::arith::stringifyCmpFPredicate(static_cast<mlir::arith::CmpFPredicate>(number))
             : "";
}

/// Type inference reads operands without counting them.
bool takes_operands(mlir::OperationName name, std::size_t count) {
  using namespace mlir::OpTrait;  // NOLINT(google-build-using-namespace)
  if (has_trait<NOperands<2>::Impl>(name)) return count == 2;
  if (has_trait<NOperands<3>::Impl>(name)) return count == 3;
  if (has_trait<OneOperand>(name)) return count == 1;
  if (has_trait<AtLeastNOperands<2>::Impl>(name)) return count >= 2;
  return has_trait<ZeroOperands>(name) ? count == 0 : count != 0;
}

}  // namespace

MlirErrors::MlirErrors(mlir::MLIRContext* context)
    : handler_(context, [this](mlir::Diagnostic& diagnostic) {
        if (listening_errors == this && text_.empty()) text_ = diagnostic.str();
        return mlir::success(listening_errors == this);
      }) {}

void MlirErrors::require(llvm::function_ref<bool()> check, llvm::function_ref<std::string()> otherwise) {
  const hoist::detail::Override<const MlirErrors*> listening(listening_errors, this);
  text_.clear();
  if (!check()) throw InputError(text_.empty() ? otherwise() : text_);
}

MlirTerms::Kind& MlirTerms::add_kind(mlir::OperationName name) {
  return kinds_[name] = {term::Symbol(name.getStringRef()), has_trait<mlir::OpTrait::ConstantLike>(name)};
}

mlir::OperationName MlirTerms::name_of(term::Symbol symbol) {
  if (const auto found = names_.find(symbol); found != names_.end()) return found->second;
  const llvm::StringRef text = symbol.name();
  context_->getOrLoadDialect(text.split('.').first);
  return names_.emplace(symbol, mlir::OperationName(text, context_)).first->second;
}

bool MlirTerms::knows(term::Symbol operation, term::Symbol attribute) {
  const llvm::StringRef wanted = attribute.name();
  if (wanted == "width" || operation.name() == "true" || operation.name() == "false") return true;
  const auto declares = [&](mlir::OperationName name) {
    return wanted.empty() ||
           llvm::any_of(name.getAttributeNames(), [&](mlir::StringAttr each) { return each == wanted; });
  };
  if (operation.empty()) {
    if (llvm::any_of(context_->getRegisteredOperations(), declares)) return true;
  } else if (const mlir::OperationName name = name_of(operation); name.isRegistered()) {
    if (declares(name)) return true;
  } else {
    // An operation of a dialect that MLIR does not have is known by being there.
    const auto is_same = [&](mlir::Operation* op) {
      return op->getName() == name ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
    };
    const bool has_dialect = llvm::StringRef(operation.name()).contains('.');
    const auto is_relative = [&](mlir::Operation* op) {
      return op->getName().getDialectNamespace() == name.getDialectNamespace() ? mlir::WalkResult::interrupt()
                                                                               : mlir::WalkResult::advance();
    };
    return has_dialect &&
           (name.getDialect() != nullptr ? root_.walk(is_same) : root_.walk(is_relative)).wasInterrupted();
  }
  // So is an attribute that its operation does not declare.
  const auto has_it = [&](mlir::Operation* op) {
    return op->getDiscardableAttr(wanted) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return wanted.contains('.') || root_.walk(has_it).wasInterrupted();
}

Term MlirTerms::type_term(mlir::Type type) {
  Term& term = type_terms_[type];
  if (!term) types_.emplace(term = Term::call(mlir_text(type)), type);
  return term;
}

mlir::Type MlirTerms::parse_type(const Term& type, const Term& label) {
  if (!type)
    throw InputError("nothing says what type " + term::print(label) + " has: write it, as in 0{type: i32}");
  mlir::Type& known = types_[type];
  if (known) return known;
  errors_.require([&] { return type.is_symbol() && (known = mlir::parseType(type.name(), context_)); },
                  [&] { return term::print(type) + " is no type"; });
  return known;
}

Term MlirTerms::number_term(mlir::Attribute attribute) {
  if (const auto integer = dyn_cast_or_null<mlir::IntegerAttr>(attribute))
    return integer_term(integer.getValue(), !integer.getType().isUnsignedInteger());
  const auto real = dyn_cast_or_null<mlir::FloatAttr>(attribute);
  return real ? real_term(real.getValue()) : Term();
}

Term MlirTerms::term_of(mlir::Attribute attribute) {
  if (llvm::isa<mlir::UnitAttr>(attribute)) return Term::call("true");
  if (const auto truth = dyn_cast<mlir::BoolAttr>(attribute))
    return Term::call(truth.getValue() ? "true" : "false");
  if (Term number = number_term(attribute)) return number;
  if (const auto text = dyn_cast<mlir::StringAttr>(attribute)) return Term::string(text.getValue());
  if (const auto type = dyn_cast<mlir::TypeAttr>(attribute)) return type_term(type.getValue());
  const auto list_of = [](const auto& elements, const auto& convert) {
    std::vector<Term> terms;
    for (const auto& element : elements) terms.push_back(convert(element));
    return Term::list(terms);
  };
  const auto integer = [](std::int64_t number) { return Term::integer(number); };
  if (const auto array = dyn_cast<mlir::ArrayAttr>(attribute))
    return list_of(array, [this](mlir::Attribute each) { return term_of(each); });
  if (const auto array = dyn_cast<mlir::DenseI64ArrayAttr>(attribute))
    return list_of(array.asArrayRef(), integer);
  if (const auto array = dyn_cast<mlir::DenseI32ArrayAttr>(attribute))
    return list_of(array.asArrayRef(), integer);
  const std::string text = mlir_text(attribute);
  const std::size_t opening = opening_of(text).size();
  return Term::call(opening == 0 ? text : text.substr(opening, text.size() - opening - 1));
}

Term MlirTerms::attribute_term(mlir::Operation& op, mlir::NamedAttribute attribute) {
  examples_[attribute.getName()] = attribute.getValue();
  const auto number =
      attribute.getName() == "predicate" ? dyn_cast<mlir::IntegerAttr>(attribute.getValue()) : nullptr;
  const llvm::StringRef word =
      number ? predicate_word(op.getName().getStringRef(), number.getValue().getLimitedValue()) : "";
  return word.empty() ? term_of(attribute.getValue()) : Term::call(std::string_view(word));
}

/// `like` is an attribute of the kind that is wanted, or null.
mlir::Attribute MlirTerms::attribute_of(const Term& value, mlir::Attribute like) {
  if (value.is(term::Kind::string))
    return mlir::StringAttr::get(context_, llvm::StringRef(value.as_string()));
  if (value.is(term::Kind::list)) {
    const bool are_integers =
        llvm::all_of(value.children(), [](const Term& each) { return each.is(term::Kind::integer); });
    const auto array = dyn_cast_or_null<mlir::ArrayAttr>(like);
    llvm::SmallVector<mlir::Attribute> elements;
    llvm::SmallVector<std::int64_t> numbers;
    for (const Term& each : value.children()) {
      elements.push_back(attribute_of(each, array && !array.empty() ? array[0] : nullptr));
      if (are_integers) numbers.push_back(each.as_integer());
    }
    if (array || !are_integers) return mlir::ArrayAttr::get(context_, elements);
    if (!dyn_cast_or_null<mlir::DenseI32ArrayAttr>(like))
      return mlir::DenseI64ArrayAttr::get(context_, numbers);
    return mlir::DenseI32ArrayAttr::get(context_, llvm::to_vector_of<std::int32_t>(numbers));
  }
  if (const auto typed = dyn_cast_or_null<mlir::TypedAttr>(like)) {
    if (const mlir::Attribute number = number_attribute(value, typed.getType())) return number;
  }
  if (value.is_symbol() && value.name() == "true" && dyn_cast_or_null<mlir::UnitAttr>(like)) return like;
  const std::string example = like ? mlir_text(like) : "";
  const std::string text = value.is_symbol() ? std::string(value.name()) : term::print(value);
  const llvm::StringRef opening = text.starts_with('#') ? "" : opening_of(example);
  mlir::Attribute parsed;
  errors_.require(
      [&] {
        return !!(parsed =
                      mlir::parseAttribute(opening.empty() ? text : opening.str() + text + '>', context_));
      },
      [&] { return text + " is no attribute"; });
  return parsed;
}

void MlirTerms::add_attributes(const Term& label, mlir::OperationState& state) {
  // An operation that has been given nothing has the defaults.
  const mlir::OwningOpRef<mlir::Operation*> blank =
      mlir::Operation::create(mlir::OperationState(state.location, state.name));
  for (const Term& entry : label.attributes()) {
    const auto name = mlir::StringAttr::get(context_, llvm::StringRef(entry.name()));
    const auto predicate = name == "predicate" && entry[0].is_symbol()
                               ? predicate_number(state.name.getStringRef(), entry[0].name())
                               : std::nullopt;
    mlir::Attribute like = blank.get()->getAttr(name);
    if (!like) like = examples_.lookup(name);
    if (name == "value" && kind_of(state.name).is_constant && !state.types.empty())
      like = number_attribute(Term::integer(0), state.types[0]);
    state.addAttribute(
        name,
        attribute_of(predicate ? Term::integer(static_cast<std::int64_t>(*predicate)) : entry[0], like));
  }
}

void MlirTerms::add_result_types(const Draft& draft, mlir::OperationState& state) {
  const mlir::OperationName name = state.name;
  const auto misfit = [&] {
    return "'" + name.getStringRef().str() + "' cannot take these " + std::to_string(state.operands.size()) +
           " operands";
  };
  if (name.isRegistered() && !takes_operands(name, state.operands.size())) throw InputError(misfit());
  const bool is_uniform =
      has_trait<mlir::OpTrait::SameOperandsAndResultType>(name) && has_trait<mlir::OpTrait::OneResult>(name);
  auto* inference = is_uniform ? nullptr : name.getInterface<mlir::InferTypeOpInterface>();
  if (inference == nullptr) {
    const bool is_like_operand =
        !state.operands.empty() && (is_uniform || (!draft.type && state.operands.size() > 1));
    return state.addTypes(is_like_operand ? state.operands.front().getType()
                                          : parse_type(draft.type, draft.label));
  }
  // Inference reads the attributes where a made operation keeps them.
  const mlir::OwningOpRef<mlir::Operation*> probe = mlir::Operation::create(state);
  errors_.require(
      [&] {
        mlir::NamedAttrList written = state.attributes;
        return name.verifyInherentAttrs(written, [&] { return mlir::emitError(state.location); })
                   .succeeded() &&
               inference
                   ->inferReturnTypes(context_, state.location, state.operands,
                                      probe.get()->getRawDictionaryAttrs(),
                                      probe.get()->getPropertiesStorage(), {}, state.types)
                   .succeeded();
      },
      misfit);
}

mlir::Operation* MlirTerms::make_constant(const Draft& draft, mlir::Location location) {
  const mlir::Type type = parse_type(draft.type, draft.label);
  const mlir::Attribute value = number_attribute(draft.label, type);
  if (!value)
    throw InputError(term::print(draft.label) + " is no constant of type " + term::print(draft.type));
  const mlir::OperationName name = name_of(constant_);
  if (!name.isRegistered()) throw InputError("a new literal needs the dialect 'arith'");
  mlir::Operation* op =
      mlir::Operation::create(location, name, type, {}, mlir::DictionaryAttr::get(context_), nullptr, {}, 0);
  op->setInherentAttr(name.getAttributeNames().front(), value);
  return op;
}

mlir::Operation* MlirTerms::make_operation(const Draft& draft, mlir::Location location) {
  mlir::OperationState state(location, name_of(draft.label.symbol()));
  for (const Value operand : draft.operands) state.operands.push_back(mlir_value(operand));
  const bool is_constant = kind_of(state.name).is_constant;
  if (is_constant) state.addTypes(parse_type(draft.type, draft.label));
  if (draft.label.has_attributes()) add_attributes(draft.label, state);
  if (!is_constant) add_result_types(draft, state);
  if (state.types.empty()) throw InputError("'" + state.name.getStringRef().str() + "' has no result");
  return mlir::Operation::create(state);
}

/// An elementwise operation with no attributes and one type throughout is verified only the first time. Null
/// for any other.
mlir::Operation* MlirTerms::create_uniform(const Draft& draft, mlir::Operation& place) {
  if (draft.operands.empty() || draft.label.has_attributes()) return nullptr;
  const mlir::Type type = mlir_value(draft.operands.front()).getType();
  llvm::SmallVector<mlir::Value, 4> operands;
  for (const Value operand : draft.operands) {
    if (operands.emplace_back(mlir_value(operand)).getType() != type) return nullptr;
  }
  const mlir::OperationName name = name_of(draft.label.symbol());
  if (verified_.contains({name, type, operands.size()})) {
    mlir::Operation* op =
        mlir::Operation::create(place.getLoc(), name, type, operands, mlir::NamedAttrList(), nullptr, {}, 0);
    place.getBlock()->getOperations().insert(place.getIterator(), op);
    return op;
  }
  if (!has_trait<mlir::OpTrait::Elementwise>(name) ||
      !has_trait<mlir::OpTrait::SameOperandsAndResultType>(name) ||
      !has_trait<mlir::OpTrait::OneResult>(name))
    return nullptr;
  mlir::Operation* op = create_checked(draft, place);
  verified_.insert({name, type, operands.size()});
  return op;
}

mlir::Operation* MlirTerms::create(const Draft& draft, mlir::Operation& place) {
  mlir::Operation* op = create_uniform(draft, place);
  return op != nullptr ? op : create_checked(draft, place);
}

mlir::Operation* MlirTerms::create_checked(const Draft& draft, mlir::Operation& place) {
  const Term& label = draft.label;
  const bool is_literal = !label.is(term::Kind::call) || (draft.operands.empty() && integer_bits(label, 1));
  mlir::OwningOpRef<mlir::Operation*> op =
      is_literal ? make_constant(draft, place.getLoc()) : make_operation(draft, place.getLoc());
  place.getBlock()->getOperations().insert(place.getIterator(), op.get());
  if (is_literal && op.get()->getResult(0).getType().isSignlessIntOrIndexOrFloat()) return op.release();
  errors_.require(
      [&] { return !op.get()->isRegistered() || op.get()->getName().verifyInvariants(op.get()).succeeded(); },
      [] { return "it does not verify"; });
  return op.release();
}

}  // namespace hoist::graph
