target_compile_definitions(hoist_test_mlir PRIVATE HOIST_LLVM_PROGRAMS="${HOIST_LLVM_PROGRAMS}")
add_dependencies(hoist_test_mlir hoist hoist-mlir)
