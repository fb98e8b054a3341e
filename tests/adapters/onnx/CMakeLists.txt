target_compile_definitions(hoist_test_onnx PRIVATE HOIST_LLVM_PROGRAMS="${HOIST_LLVM_PROGRAMS}")
add_dependencies(hoist_test_onnx hoist hoist-onnx)
target_compile_definitions(hoist_test_onnx PRIVATE ONNX_NAMESPACE=onnx ONNX_ML=1)
