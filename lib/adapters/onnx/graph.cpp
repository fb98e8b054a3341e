#include <onnx/defs/schema.h>

#include <algorithm>
#include <cctype>

#include "hoist/onnx/module.hpp"
#include "hoist/support/diagnostic.hpp"
#include "hoist/term/printer.hpp"
#include "model.hpp"
#include "tensors.hpp"

namespace hoist::graph::onnx_model {
namespace {

using onnx::AttributeProto;
using onnx::TensorProto;

/// The attributes that every tensor may have, beside those of its node.
constexpr std::array<std::string_view, 7> derived_attributes{"shape", "rank",    "elements", "isConstant",
                                                             "value", "outputs", "opset"};

Node& node_of(Op op) { return *op.as<Node>(); }
Tensor& tensor_at(Value value) { return *value.as<Tensor>(); }

std::string with_case(std::string text, int (*convert)(int)) {
  for (char& letter : text) letter = static_cast<char>(convert(static_cast<unsigned char>(letter)));
  return text;
}

template <class Range, class Convert>
Term list_of(const Range& range, const Convert& convert) {
  std::vector<Term> terms;
  for (const auto& each : range) terms.push_back(convert(each));
  return Term::list(terms);
}
Term integer_list(const Shape& numbers) { return list_of(numbers, Term::integer); }

/// What has no other term is a string of its bytes, so that it can be compared and copied.
Term attribute_term(const AttributeProto& attribute) {
  // clang-format off
  switch (attribute.type()) {
    case AttributeProto::INT: return Term::integer(attribute.i());
    case AttributeProto::FLOAT: return Term::real(attribute.f());
    case AttributeProto::STRING: return Term::string(attribute.s());
    case AttributeProto::INTS: return list_of(attribute.ints(), Term::integer);
    case AttributeProto::FLOATS: return list_of(attribute.floats(), Term::real);
    case AttributeProto::STRINGS: return list_of(attribute.strings(), Term::string);
    default: return Term::call("opaque", {Term::string(attribute.SerializeAsString())});
  }
  // clang-format on
}

/// False if the value is not of the attribute's type.
bool set_attribute(AttributeProto& attribute, const Term& value) {
  using term::Kind;
  if (value.is(term::Symbol("opaque"), 1))
    return value[0].is(Kind::string) && attribute.ParseFromString(std::string(value[0].as_string()));
  const bool is_list = value.is(Kind::list);
  const std::span<const Term> parts = is_list ? value.children() : std::span(&value, 1);
  if (!attribute.has_type()) {
    const Kind kind = parts.empty() ? Kind::integer : parts.front().kind();
    attribute.set_type(kind == Kind::integer ? (is_list ? AttributeProto::INTS : AttributeProto::INT)
                       : kind == Kind::real  ? (is_list ? AttributeProto::FLOATS : AttributeProto::FLOAT)
                                             : (is_list ? AttributeProto::STRINGS : AttributeProto::STRING));
  }
  const auto is = [&](auto one, auto many) { return attribute.type() == (is_list ? many : one); };
  for (const Term& part : parts) {
    if (is(AttributeProto::INT, AttributeProto::INTS) && part.is(Kind::integer)) {
      is_list ? attribute.add_ints(part.as_integer()) : attribute.set_i(part.as_integer());
    } else if (is(AttributeProto::FLOAT, AttributeProto::FLOATS) &&
               (part.is(Kind::real) || part.is(Kind::integer))) {
      const float number =
          part.is(Kind::real) ? static_cast<float>(part.as_real()) : static_cast<float>(part.as_integer());
      is_list ? attribute.add_floats(number) : attribute.set_f(number);
    } else if (is(AttributeProto::STRING, AttributeProto::STRINGS) &&
               (part.is(Kind::string) || part.is_symbol())) {
      *(is_list ? attribute.add_strings() : attribute.mutable_s()) =
          part.is_symbol() ? part.name() : part.as_string();
    } else {
      return false;
    }
  }
  return true;
}

/// The defaults that ONNX describes in words, since they depend on the inputs.
Term computed_default(const Node& node, std::string_view name) {
  if (node.schema == nullptr || node.inputs.empty() || !node.schema->attributes().contains(std::string(name)))
    return {};
  if (name == "kernel_shape" && node.inputs.size() > 1) {
    const std::optional<Shape> weights = node.inputs[1]->shape();
    return weights && weights->size() > 2 ? integer_list({weights->begin() + 2, weights->end()}) : Term();
  }
  const auto& type = node.inputs[0]->type.tensor_type();
  const auto rank = static_cast<std::size_t>(type.shape().dim_size());
  if (name == "perm" && type.has_shape()) {
    Shape reversed;
    for (std::size_t axis = rank; axis-- > 0;) reversed.push_back(static_cast<std::int64_t>(axis));
    return integer_list(reversed);
  }
  if (rank < 3) return {};
  if (name == "strides" || name == "dilations") return integer_list(Shape(rank - 2, 1));
  const AttributeProto* automatic = node.find("auto_pad");
  return name == "pads" && automatic != nullptr && automatic->s() == "NOTSET"
             ? integer_list(Shape(2 * (rank - 2), 0))
             : Term();
}

/// A size that has a name is a string. Null if one has neither a number nor a name.
Term shape_term(const Tensor& tensor) {
  if (!tensor.type.tensor_type().has_shape()) return {};
  std::vector<Term> sizes;
  for (const auto& size : tensor.type.tensor_type().shape().dim()) {
    if (size.has_dim_value() ? size.dim_value() < 0 : size.dim_param().empty() || size.dim_param() == "?")
      return {};
    sizes.push_back(size.has_dim_value() ? Term::integer(size.dim_value()) : Term::string(size.dim_param()));
  }
  return Term::list(sizes);
}

class OnnxGraph final : public Ir, public Module {
 public:
  OnnxGraph(const std::string& file_name, const std::string& bytes) : model_(file_name, bytes) {
    for (const Node& node : model_.nodes()) {
      if (node.needed_name.empty()) domains_.try_emplace(node.symbol, node.proto.domain());
    }
  }

  Ir& ir() override { return *this; }
  std::string write(std::string_view /*file_name*/) override { return model_.write(); }

  std::vector<Op> operations() override {
    std::vector<Op> all;
    for (Node& node : model_.nodes()) all.emplace_back(&node);
    return all;
  }
  Op definition(Value value) override { return tensor_at(value).source; }
  term::Symbol name(Op op) override { return node_of(op).symbol; }
  std::size_t operand_count(Op op) override { return node_of(op).inputs.size(); }
  Value operand(Op op, std::size_t index) override { return node_of(op).inputs[index]; }
  std::size_t result_count(Op op) override { return node_of(op).outputs.size(); }
  Value result(Op op, std::size_t index) override { return node_of(op).outputs[index]; }
  void set_operand(Use use, Value value) override {
    model_.set_input(node_of(use.user), use.index, tensor_at(value));
  }
  void erase(Op op) override { model_.erase(node_of(op)); }

  void uses(Value value, std::vector<Use>& out, std::size_t most) override {
    const std::vector<Use>& all = tensor_at(value).uses;
    out.insert(out.end(), all.rbegin(),
               all.rbegin() + static_cast<std::ptrdiff_t>(std::min(most, all.size())));
  }

  /// A subgraph's uses are held by the nodes before it, so it stays where it is.
  Effects effects(Op op) override {
    const Node& node = node_of(op);
    const std::string& name = node.proto.op_type();
    if (!node.needed_name.empty() || node.has_subgraph()) return Effects::writes;
    const bool is_random = name.starts_with("Random") || name == "Bernoulli" || name == "Multinomial" ||
                           (name == "Dropout" && node.inputs.size() > 2);
    return is_random ? Effects::reads : Effects::none;
  }

  Term literal(Value value) override {
    const Tensor& tensor = tensor_at(value);
    if (&tensor == &model_.absent()) return Term::call("none");
    if (tensor.data == nullptr) return {};
    const Term scalar = tensor.data->dims_size() == 0 ? term_of(*tensor.data) : Term();
    return scalar ? scalar : Term::call("Constant");
  }

  bool are_equal_constants(Value left, Value right) override {
    const TensorProto* first = tensor_at(left).data;
    const TensorProto* second = tensor_at(right).data;
    return first != nullptr && second != nullptr && are_equal(*first, *second);
  }

  Term type(Value value) override {
    const int element = tensor_at(value).element_type();
    return element != 0 && TensorProto::DataType_IsValid(element)
               ? Term::call(with_case(TensorProto::DataType_Name(element), std::tolower))
               : Term();
  }

  std::vector<Term> attributes(Op op) override {
    std::vector<Term> all;
    for (const AttributeProto& each : node_of(op).proto.attribute())
      all.push_back(Term::call(each.name(), {attribute_term(each)}));
    return all;
  }

  Term attribute(Value value, term::Symbol symbol) override {
    const std::string_view name = symbol.name();
    Tensor& tensor = tensor_at(value);
    if (name == "value" && tensor.data != nullptr) return term_of(*tensor.data);
    if (name == "isConstant") return Term::call(tensor.data != nullptr ? "true" : "false");
    if (name == "opset") return Term::integer(model_.opset(""));
    if (const Node* node = tensor.source) {
      if (const AttributeProto* found = node->find(name)) return attribute_term(*found);
      if (Term computed = computed_default(*node, name)) return computed;
      if (name == "outputs")
        return Term::integer(
            std::ranges::count(node->outputs, false, [](const Tensor* each) { return each->name.empty(); }));
    }
    if (name == "shape") return shape_term(tensor);
    if (name == "rank" && tensor.type.tensor_type().has_shape())
      return Term::integer(tensor.type.tensor_type().shape().dim_size());
    const std::optional<Shape> shape = name == "elements" ? tensor.shape() : std::nullopt;
    const std::int64_t count = shape ? count_of(*shape) : -1;
    return count >= 0 ? Term::integer(count) : Term();
  }

  Term operand_type(const Draft& user, std::size_t index) override {
    const onnx::OpSchema* schema = model_.schema_of(std::string(user.label.name()), "");
    if (schema == nullptr || schema->inputs().empty()) return Ir::operand_type(user, index);
    const auto formal = [&](std::size_t at) -> const auto& {
      return schema->inputs()[std::min(at, schema->inputs().size() - 1)];
    };
    const std::string& variable = formal(index).GetTypeStr();
    if (variable.starts_with("tensor(")) return Term::call(variable.substr(7, variable.size() - 8));
    for (std::size_t i = 0; i < user.operands.size(); ++i) {
      if (user.operands[i] && formal(i).GetTypeStr() == variable) return type(user.operands[i]);
    }
    return !schema->outputs().empty() && schema->outputs()[0].GetTypeStr() == variable ? user.type : Term();
  }

  /// A pack may serve several operator sets, so it may name what any of them has.
  bool knows(term::Symbol operation, term::Symbol attribute) override {
    const std::string wanted(attribute.name());
    if (operation.name() == "none" || std::ranges::count(derived_attributes, wanted) != 0) return true;
    for (const Node& node : model_.nodes()) {
      if ((operation.empty() || node.symbol == operation) && (wanted.empty() || node.find(wanted) != nullptr))
        return true;
    }
    static const std::vector<onnx::OpSchema> schemas = onnx::OpSchemaRegistry::get_all_schemas_with_history();
    return std::ranges::any_of(schemas, [&](const onnx::OpSchema& schema) {
      return (operation.empty() || schema.Name() == operation.name()) &&
             (wanted.empty() || schema.attributes().contains(wanted));
    });
  }

  bool dominates(Value value, Op place) override {
    const Node* source = tensor_at(value).source;
    const Node& user = node_of(place);
    if (source == nullptr || source->position != user.position)
      return source == nullptr || source->position < user.position;
    for (auto next = std::next(source->self); next != model_.nodes().end() && next->position == user.position;
         ++next) {
      if (&*next == &user) return true;
    }
    return false;
  }

  Value create(const Draft& draft, Op place) override {
    const Term& label = draft.label;
    if (!label.is(term::Kind::call)) return create_constant(draft);
    if (label.name() == "none") return &model_.absent();
    onnx::NodeProto proto;
    proto.set_op_type(std::string(label.name()));
    const auto known = domains_.find(label.symbol());
    if (known != domains_.end() && !known->second.empty()) proto.set_domain(known->second);
    const onnx::OpSchema* schema = model_.schema_of(proto.op_type(), proto.domain());
    if (schema == nullptr && known == domains_.end())
      throw support::InputError("operator set " + std::to_string(model_.opset("")) + " has no " +
                                proto.op_type());
    for (const Term& entry : label.attributes()) {
      AttributeProto& attribute = *proto.add_attribute();
      attribute.set_name(std::string(entry.name()));
      if (schema != nullptr && schema->attributes().contains(attribute.name()))
        attribute.set_type(schema->attributes().at(attribute.name()).type);
      if (!set_attribute(attribute, entry[0]))
        throw support::InputError("the attribute '" + attribute.name() + "' of " + proto.op_type() +
                                  " cannot be " + term::print(entry[0]));
    }
    std::vector<Tensor*> inputs;
    for (const Value operand : draft.operands) inputs.push_back(&tensor_at(operand));
    return model_.insert(std::move(proto), inputs, node_of(place)).outputs.front();
  }

  /// The driver compares element types, and this the shapes.
  std::string misfit(Value old_value, Value new_value) override {
    const std::optional<Shape> before = tensor_at(old_value).shape();
    const std::optional<Shape> after = tensor_at(new_value).shape();
    if (!before || !after || before == after) return {};
    return "it gives the shape " + term::print(integer_list(*after)) + " in place of " +
           term::print(integer_list(*before));
  }

  /// Folding an input may have made a shape known.
  Folded fold(Value value) override {
    Node& node = *tensor_at(value).source;
    const bool may_fold = node.proto.op_type() == "Shape" || node.proto.op_type() == "Size" ||
                          std::ranges::all_of(node.inputs, [](const Tensor* each) {
                            return each->data != nullptr || each->name.empty();
                          });
    if (!may_fold && tensor_at(value).shape()) return {};
    if (!Model::infer_types(node).empty() && tensor_at(value).data == nullptr) return {};
    std::optional<TensorProto> data = may_fold ? evaluate(node) : std::nullopt;
    return {data ? &model_.add_constant(std::move(*data)) : nullptr};
  }

  std::string print(Value value) override { return tensor_at(value).name; }

  std::string print(Op op) override {
    const Node& node = node_of(op);
    if (!node.needed_name.empty()) return "output " + node.needed_name + " = " + node.inputs[0]->name;
    const auto names = [](const std::vector<Tensor*>& tensors) {
      std::string text;
      for (std::size_t i = 0; i < tensors.size(); ++i) text += (i == 0 ? "" : ", ") + tensors[i]->name;
      return text;
    };
    std::string written;
    for (const Term& entry : attributes(op)) {
      written += (written.empty() ? " <" : ", ") + std::string(entry.name()) + " = ";
      written += entry[0].is(term::Kind::call) ? "..." : term::print(entry[0]);
    }
    return names(node.outputs) + " = " + node.proto.op_type() + written + (written.empty() ? " (" : "> (") +
           names(node.inputs) + ')';
  }

 private:
  Value create_constant(const Draft& draft) {
    const Term& label = draft.label;
    const bool is_real = (label.arity() != 0 ? label[0] : label).is(term::Kind::real);
    TensorProto::DataType element = is_real ? TensorProto::FLOAT : TensorProto::INT64;
    const bool has_type = !draft.type || TensorProto::DataType_Parse(
                                             with_case(term::print(draft.type), std::toupper), &element);
    std::optional<TensorProto> data = has_type ? tensor_of(label, element) : std::nullopt;
    if (!data)
      throw support::InputError(term::print(label) + " is no constant" +
                                (draft.type ? " of type " + term::print(draft.type) : ""));
    return &model_.add_constant(std::move(*data));
  }

  Model model_;
  /// Of each operation that the model has.
  std::unordered_map<term::Symbol, std::string> domains_;
};

}  // namespace
}  // namespace hoist::graph::onnx_model

// NOLINTNEXTLINE(performance-unnecessary-value-param): the other loaders keep the bytes
std::unique_ptr<hoist::graph::Module> hoist::graph::load_onnx(const std::string& file_name,
                                                              std::string bytes) {
  return std::make_unique<onnx_model::OnnxGraph>(file_name, bytes);
}
