#pragma once

#include <onnx/onnx_pb.h>

#include <string>

namespace hoist::graph::onnx_model {

/// Brings in the tensors that a model keeps in other files, which must lie in or below its own folder. Throws
/// `support::InputError`.
void read_external_data(onnx::GraphProto& graph, const std::string& file_name);

}  // namespace hoist::graph::onnx_model
