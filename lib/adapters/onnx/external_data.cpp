#include "external_data.hpp"

#include <charconv>
#include <filesystem>
#include <map>

#include "hoist/support/diagnostic.hpp"
#include "hoist/support/files.hpp"

namespace hoist::graph::onnx_model {
namespace {

namespace fs = std::filesystem;

class ExternalReader {
 public:
  explicit ExternalReader(const std::string& file_name) : file_name_(file_name) {}

  void read(onnx::GraphProto& graph) {
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) read(tensor);
    for (onnx::NodeProto& node : *graph.mutable_node()) {
      for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
        if (attribute.has_t()) read(*attribute.mutable_t());
        if (attribute.has_g()) read(*attribute.mutable_g());
        for (onnx::TensorProto& tensor : *attribute.mutable_tensors()) read(tensor);
        for (onnx::GraphProto& inner : *attribute.mutable_graphs()) read(inner);
      }
    }
  }

 private:
  void read(onnx::TensorProto& tensor) {
    if (tensor.data_location() != onnx::TensorProto::EXTERNAL) return;
    std::map<std::string, std::string> entries;
    for (const auto& entry : tensor.external_data()) entries[entry.key()] = entry.value();
    const std::string& location = entries["location"];
    const auto refusal = [&](const std::string& problem) {
      return support::InputError(file_name_ + " keeps the tensor '" + tensor.name() + "' in '" + location +
                                 "', " + problem);
    };
    std::error_code error;
    const fs::path folder = fs::canonical(fs::absolute(file_name_).parent_path(), error);
    const fs::path path = fs::canonical(folder / location, error);
    if (error || !fs::is_regular_file(path, error)) throw refusal("which is no file");
    if (*path.lexically_relative(folder).begin() == "..")
      throw refusal("which is outside the model's folder");
    const auto [file, is_new] = files_.try_emplace(path);
    if (is_new) file->second = support::read_bytes(path);

    const auto number = [&](const char* key, std::size_t most, std::size_t otherwise) {
      const std::string& text = entries[key];
      std::size_t value = otherwise;
      const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
      if (!text.empty() && (problem != std::errc() || end != text.data() + text.size() || value > most))
        throw refusal("which does not reach to the " + std::string(key) + ' ' + text);
      return value;
    };
    const std::string& bytes = file->second;
    const std::size_t offset = number("offset", bytes.size(), 0);
    const std::size_t length = number("length", bytes.size() - offset, bytes.size() - offset);
    if ((total_ += length) > INT32_MAX)
      throw refusal("and so is larger than the 2 GiB that one file can hold");
    tensor.set_raw_data(bytes.substr(offset, length));
    tensor.clear_external_data();
    tensor.clear_data_location();
  }

  const std::string& file_name_;
  std::map<fs::path, std::string> files_;
  std::size_t total_ = 0;
};

}  // namespace

void read_external_data(onnx::GraphProto& graph, const std::string& file_name) {
  ExternalReader(file_name).read(graph);
}

}  // namespace hoist::graph::onnx_model
