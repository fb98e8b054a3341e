// An ONNX model as a graph of nodes and tensors, which refer to each other by address and not by name.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "hoist/graph/graph.hpp"

namespace onnx {
class OpSchema;
}

namespace hoist::graph::onnx_model {

struct Node;
using Shape = std::vector<std::int64_t>;

struct Tensor {
  /// Empty for an optional input or output that is left out.
  std::string name;
  Node* source = nullptr;
  std::vector<Use> uses = {};
  onnx::TypeProto type = {};
  /// Null unless it is a constant.
  const onnx::TensorProto* data = nullptr;
  /// A tensor that an output or a subgraph needs under this name.
  bool has_fixed_name = false;

  /// 0 if it is unknown, or this is no tensor.
  [[nodiscard]] int element_type() const { return type.tensor_type().elem_type(); }
  /// If all of it is known.
  [[nodiscard]] std::optional<Shape> shape() const;
};

struct Node {
  /// Its inputs and outputs are not kept up to date.
  onnx::NodeProto proto;
  term::Symbol symbol;
  std::vector<Tensor*> inputs = {};
  /// For each input, where this use stands among the tensor's.
  std::vector<std::size_t> use_indices = {};
  std::vector<Tensor*> outputs = {};
  /// Null for an operation that this release of ONNX does not have.
  const onnx::OpSchema* schema = nullptr;
  /// Not empty for a node that only stands for an output of the graph, or for a subgraph's use of a tensor.
  std::string needed_name = {};
  /// A new node has that of the node before which it was made.
  std::size_t position = 0;
  std::list<Node>::iterator self = {};

  [[nodiscard]] const onnx::AttributeProto* find(std::string_view attribute) const;
  [[nodiscard]] bool has_subgraph() const;
};

class Model {
 public:
  /// Throws `support::InputError`, as `write` and `insert` do.
  Model(const std::string& file_name, const std::string& bytes);
  [[nodiscard]] std::string write();

  [[nodiscard]] std::list<Node>& nodes() { return nodes_; }
  /// The version of an operator set that the model imports, or 0.
  [[nodiscard]] int opset(const std::string& domain) const;
  [[nodiscard]] const onnx::OpSchema* schema_of(const std::string& name, const std::string& domain) const;
  [[nodiscard]] Tensor& absent() { return absent_; }

  Tensor& add_constant(onnx::TensorProto data);
  /// Checks the node against its schema, and works out its outputs' types.
  Node& insert(onnx::NodeProto proto, const std::vector<Tensor*>& inputs, Node& place);
  void set_input(Node& node, std::size_t index, Tensor& tensor);
  void erase(Node& node);
  /// Adds what its inputs now say to its outputs' types. Gives the reason if they do not suit it.
  static std::string infer_types(Node& node);

 private:
  void check(const std::string& file_name);
  void read_graph(const std::string& file_name);
  Node& add_node(onnx::NodeProto proto, const std::vector<Tensor*>& inputs, std::list<Node>::iterator before);
  void give_needed_names();
  void write_declarations(const std::vector<Tensor*>& constants);
  std::string fresh_name();

  onnx::ModelProto proto_;
  std::list<Node> nodes_;
  std::deque<Tensor> tensors_;
  std::deque<onnx::TensorProto> constants_;
  Tensor absent_;
  std::unordered_set<std::string> names_;
  std::size_t next_name_ = 0;
  bool is_checkable_ = true;
};

}  // namespace hoist::graph::onnx_model
