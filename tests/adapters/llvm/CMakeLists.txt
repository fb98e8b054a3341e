target_compile_definitions(hoist_test_llvm PRIVATE HOIST_LLVM_PROGRAMS="${HOIST_LLVM_PROGRAMS}")
add_dependencies(hoist_test_llvm hoist hoist-llvm hoist-llvm-plugin)
