#include "model.hpp"

#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>

#include <algorithm>

#include "hoist/support/diagnostic.hpp"

namespace hoist::graph::onnx_model {

std::optional<Shape> Tensor::shape() const {
  if (!type.tensor_type().has_shape()) return std::nullopt;
  Shape sizes;
  for (const auto& dimension : type.tensor_type().shape().dim()) {
    if (!dimension.has_dim_value() || dimension.dim_value() < 0) return std::nullopt;
    sizes.push_back(dimension.dim_value());
  }
  return sizes;
}

const onnx::AttributeProto* Node::find(std::string_view attribute) const {
  for (const onnx::AttributeProto& each : proto.attribute()) {
    if (each.name() == attribute) return &each;
  }
  if (schema == nullptr) return nullptr;
  const auto declared = schema->attributes().find(std::string(attribute));
  const bool has_default =
      declared != schema->attributes().end() && declared->second.default_value.has_type();
  return has_default ? &declared->second.default_value : nullptr;
}

bool Node::has_subgraph() const {
  return std::ranges::any_of(proto.attribute(),
                             [](const auto& each) { return each.has_g() || each.graphs_size() != 0; });
}

int Model::opset(const std::string& domain) const {
  const auto plain = [](const std::string& name) { return name == "ai.onnx" ? std::string() : name; };
  for (const auto& imported : proto_.opset_import()) {
    if (plain(imported.domain()) == plain(domain)) return static_cast<int>(imported.version());
  }
  return 0;
}

const onnx::OpSchema* Model::schema_of(const std::string& name, const std::string& domain) const {
  return onnx::OpSchemaRegistry::Schema(name, opset(domain), domain == "ai.onnx" ? "" : domain);
}

std::string Model::fresh_name() {
  std::string name;
  while (!names_.insert(name = "hoist_" + std::to_string(next_name_++)).second) {
  }
  return name;
}

Tensor& Model::add_constant(onnx::TensorProto data) {
  Tensor& tensor = tensors_.emplace_back(Tensor{data.name().empty() ? fresh_name() : data.name()});
  tensor.data = &constants_.emplace_back(std::move(data));
  auto& type = *tensor.type.mutable_tensor_type();
  type.set_elem_type(tensor.data->data_type());
  auto& shape = *type.mutable_shape();
  for (const std::int64_t size : tensor.data->dims()) shape.add_dim()->set_dim_value(size);
  return tensor;
}

Node& Model::add_node(onnx::NodeProto proto, const std::vector<Tensor*>& inputs,
                      std::list<Node>::iterator before) {
  const term::Symbol symbol(proto.op_type());
  const auto self = nodes_.insert(before, Node{std::move(proto), symbol, inputs});
  Node& node = *self;
  node.self = self;
  node.position = before == nodes_.end() ? nodes_.size() : before->position;
  node.schema = schema_of(node.proto.op_type(), node.proto.domain());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    node.use_indices.push_back(inputs[i]->uses.size());
    inputs[i]->uses.push_back({&node, i});
  }
  for (const std::string& name : node.proto.output())
    node.outputs.push_back(&tensors_.emplace_back(Tensor{name, &node}));
  return node;
}

Node& Model::insert(onnx::NodeProto proto, const std::vector<Tensor*>& inputs, Node& place) {
  const onnx::OpSchema* schema = schema_of(proto.op_type(), proto.domain());
  for (int i = schema != nullptr ? std::max(schema->min_output(), 1) : 1; i > 0; --i)
    proto.add_output(fresh_name());
  Node& node = add_node(std::move(proto), inputs, place.self);
  const std::string problem = infer_types(node);
  if (problem.empty()) return node;
  erase(node);
  throw support::InputError(problem);
}

void Model::set_input(Node& node, std::size_t index, Tensor& tensor) {
  std::vector<Use>& uses = node.inputs[index]->uses;
  const Use moved = uses[node.use_indices[index]] = uses.back();
  moved.user.as<Node>()->use_indices[moved.index] = node.use_indices[index];
  uses.pop_back();
  node.use_indices[index] = tensor.uses.size();
  node.inputs[index] = &tensor;
  tensor.uses.push_back({&node, index});
}

void Model::erase(Node& node) {
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    set_input(node, i, absent_);
    absent_.uses.pop_back();
  }
  for (Tensor* output : node.outputs) output->source = nullptr;
  nodes_.erase(node.self);
}

std::string Model::infer_types(Node& node) try {
  if (node.schema == nullptr || node.has_subgraph()) return {};
  std::unordered_map<std::string, onnx::TypeProto*> types;
  std::unordered_map<std::string, const onnx::TensorProto*> values;
  node.proto.clear_input();
  for (Tensor* input : node.inputs) {
    node.proto.add_input(input->name);
    if (input->type.value_case() != onnx::TypeProto::VALUE_NOT_SET) types[input->name] = &input->type;
    if (input->data != nullptr) values[input->name] = input->data;
  }
  node.schema->Verify(node.proto);
  const auto is_untyped = [&](const Tensor* input) {
    return !input->name.empty() && !types.contains(input->name);
  };
  if (std::ranges::any_of(node.inputs, is_untyped)) return {};
  onnx::shape_inference::InferenceContextImpl context(node.proto, types, values, {});
  node.schema->GetTypeAndShapeInferenceFunction()(context);
  node.schema->CheckInputOutputType(context);
  for (std::size_t i = 0; i < node.outputs.size(); ++i)
    onnx::shape_inference::mergeShapesAndTypes(*context.getOutputType(i), &node.outputs[i]->type);
  return {};
} catch (const std::exception& error) {
  return node.proto.op_type() + ": " + error.what();
}

}  // namespace hoist::graph::onnx_model
