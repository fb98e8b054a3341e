// Reading and writing a model.

#include <onnx/checker.h>

#include <set>
#include <unordered_map>

#include "external_data.hpp"
#include "hoist/support/diagnostic.hpp"
#include "model.hpp"
#include "tensors.hpp"

namespace hoist::graph::onnx_model {
namespace {

/// Before this version of the format, each initializer is listed as an input too. From it on, one that is
/// listed is only a default.
constexpr std::int64_t first_with_defaults = 4;

/// Every name that the node's subgraphs mention.
void add_inner_names(const onnx::NodeProto& node, std::set<std::string>& names) {
  const auto add_graph = [&](const onnx::GraphProto& graph) {
    for (const auto& value : graph.input()) names.insert(value.name());
    for (const auto& value : graph.output()) names.insert(value.name());
    for (const auto& value : graph.initializer()) names.insert(value.name());
    for (const onnx::NodeProto& inner : graph.node()) {
      names.insert(inner.input().begin(), inner.input().end());
      names.insert(inner.output().begin(), inner.output().end());
      add_inner_names(inner, names);
    }
  };
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    add_graph(attribute.g());
    for (const onnx::GraphProto& graph : attribute.graphs()) add_graph(graph);
  }
}

}  // namespace

Model::Model(const std::string& file_name, const std::string& bytes) {
  if (!proto_.ParseFromString(bytes) || !proto_.has_graph())
    throw support::InputError(file_name + " is no ONNX model");
  read_external_data(*proto_.mutable_graph(), file_name);
  is_checkable_ = opset("") <= onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
  check(file_name);
  read_graph(file_name);
}

/// ONNX's checker refuses what is newer than itself. Of such a model, only the order of nodes is checked.
void Model::check(const std::string& file_name) {
  if (!is_checkable_) return;
  const std::int64_t version = proto_.ir_version();
  proto_.set_ir_version(std::min<std::int64_t>(version, onnx::IR_VERSION));
  try {
    onnx::checker::check_model(proto_);
  } catch (const std::exception& error) {
    throw support::InputError(file_name + " does not verify: " + error.what());
  }
  proto_.set_ir_version(version);
}

void Model::read_graph(const std::string& file_name) {
  onnx::GraphProto& graph = *proto_.mutable_graph();
  std::unordered_map<std::string, Tensor*> known{{"", &absent_}};
  std::unordered_map<std::string, const onnx::TypeProto*> declared;
  for (const auto* list : {&graph.value_info(), &graph.output()}) {
    for (const auto& value : *list) declared[value.name()] = &value.type();
  }
  for (const auto& input : graph.input())
    known[input.name()] = &tensors_.emplace_back(Tensor{.name = input.name(), .type = input.type()});
  for (const auto& sparse : graph.sparse_initializer())
    known.try_emplace(sparse.values().name(), &tensors_.emplace_back(Tensor{sparse.values().name()}));
  google::protobuf::RepeatedPtrField<onnx::TensorProto> initializers;
  initializers.Swap(graph.mutable_initializer());
  for (onnx::TensorProto& data : initializers) {
    check_size(data, file_name);
    Tensor*& tensor = known[data.name()];
    if (tensor != nullptr && proto_.ir_version() >= first_with_defaults) {
      *graph.add_initializer() = std::move(data);
    } else {
      tensor = &add_constant(std::move(data));
    }
  }

  const auto find = [&](const std::string& name) {
    if (const auto found = known.find(name); found != known.end()) return found->second;
    throw support::InputError(file_name + " does not verify: nothing defines '" + name +
                              "' before it is used");
  };
  const auto need = [&](const std::string& name) {
    onnx::NodeProto keeper;
    keeper.set_op_type("<output>");
    add_node(std::move(keeper), {find(name)}, nodes_.end()).needed_name = name;
  };
  for (onnx::NodeProto& proto : *graph.mutable_node()) {
    std::set<std::string> inner;
    add_inner_names(proto, inner);
    for (const std::string& name : inner) {
      if (!name.empty() && known.contains(name)) need(name);
    }
    names_.insert(inner.begin(), inner.end());
    std::vector<Tensor*> inputs;
    for (const std::string& name : proto.input()) inputs.push_back(find(name));
    while (!inputs.empty() && inputs.back() == &absent_) inputs.pop_back();
    Node& node = add_node(std::move(proto), inputs, nodes_.end());
    for (Tensor* output : node.outputs) {
      if (!output->name.empty() && !known.emplace(output->name, output).second)
        throw support::InputError(file_name + " does not verify: '" + output->name + "' is defined twice");
      if (const auto type = declared.find(output->name); type != declared.end()) output->type = *type->second;
    }
    if (std::optional<onnx::TensorProto> data = value_of_constant(node)) {
      check_size(*data, file_name);
      node.outputs.front()->data = &constants_.emplace_back(std::move(*data));
    }
    // A node that this release of ONNX cannot make sense of just has no known type.
    static_cast<void>(infer_types(node));
  }
  graph.clear_node();
  for (const auto& output : graph.output()) need(output.name());
  for (const auto& [name, tensor] : known) names_.insert(name);
}

/// An output that has been replaced gives its name to the new tensor. One that cannot take it gets an
/// Identity.
void Model::give_needed_names() {
  std::unordered_set<std::string> needed;
  std::unordered_set<std::string> given;
  for (const Node& node : nodes_) {
    if (node.needed_name.empty()) continue;
    needed.insert(node.needed_name);
    if (node.inputs[0]->name != node.needed_name) continue;
    node.inputs[0]->has_fixed_name = true;
    given.insert(node.needed_name);
  }
  for (Tensor& tensor : tensors_) {
    if (needed.contains(tensor.name) && !given.contains(tensor.name)) tensor.name = fresh_name();
  }
  for (Node& node : nodes_) {
    if (node.needed_name.empty() || !given.insert(node.needed_name).second) continue;
    Tensor& tensor = *node.inputs[0];
    if (tensor.has_fixed_name || (tensor.source == nullptr && tensor.data == nullptr)) {
      node.proto.set_op_type("Identity");
      node.outputs.push_back(&tensors_.emplace_back(Tensor{std::exchange(node.needed_name, {})}));
    } else {
      tensor.name = node.needed_name;
      tensor.has_fixed_name = true;
    }
  }
}

void Model::write_declarations(const std::vector<Tensor*>& constants) {
  onnx::GraphProto& graph = *proto_.mutable_graph();
  const auto keep = [](auto& values, const std::unordered_set<std::string>& names) {
    const auto is_kept = [&](const onnx::ValueInfoProto* value) { return names.contains(value->name()); };
    const auto kept =
        std::stable_partition(values.pointer_begin(), values.pointer_end(), is_kept) - values.pointer_begin();
    values.DeleteSubrange(static_cast<int>(kept), values.size() - static_cast<int>(kept));
  };
  std::unordered_set<std::string> names;
  for (const onnx::NodeProto& node : graph.node()) names.insert(node.output().begin(), node.output().end());
  keep(*graph.mutable_value_info(), names);
  if (proto_.ir_version() >= first_with_defaults) return;

  names.clear();
  for (const auto& input : graph.input()) names.insert(input.name());
  for (const onnx::TensorProto& data : constants_) names.erase(data.name());
  keep(*graph.mutable_input(), names);
  for (const Tensor* constant : constants) {
    onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name(constant->name);
    *input.mutable_type() = constant->type;
  }
}

std::string Model::write() {
  give_needed_names();
  onnx::GraphProto& graph = *proto_.mutable_graph();
  std::vector<Tensor*> constants;
  std::unordered_set<const Tensor*> listed;
  for (Node& node : nodes_) {
    node.proto.clear_input();
    node.proto.clear_output();
    for (Tensor* input : node.inputs) {
      node.proto.add_input(input->name);
      if (input->data != nullptr && input->source == nullptr && listed.insert(input).second)
        constants.push_back(input);
    }
    for (const Tensor* output : node.outputs) node.proto.add_output(output->name);
    if (node.needed_name.empty()) *graph.add_node() = node.proto;
  }
  write_declarations(constants);
  for (const Tensor* constant : constants) {
    onnx::TensorProto& data = *graph.add_initializer() = *constant->data;
    data.set_name(constant->name);
  }
  constants_.clear();
  check("the result");
  std::string bytes;
  if (proto_.ByteSizeLong() > INT32_MAX || !proto_.SerializeToString(&bytes))
    throw support::InputError("the result is larger than the 2 GiB that one ONNX file can hold");
  return bytes;
}

}  // namespace hoist::graph::onnx_model
