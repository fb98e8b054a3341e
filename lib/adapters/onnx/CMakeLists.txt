hoist_add_layer(onnx DEPENDS graph
  SYSTEM_LIBRARIES onnx/checker.h=onnx onnx/onnx_pb.h=onnx_proto google/protobuf/message.h=protobuf)
target_compile_definitions(hoist_onnx PRIVATE ONNX_NAMESPACE=onnx ONNX_ML=1)
