include(../FindLlvm19.cmake)
hoist_add_layer(llvm DEPENDS graph PUBLIC_LIBRARIES ${HOIST_LIBRARY_LLVM})
target_include_directories(hoist_llvm SYSTEM PUBLIC ${llvm_includes})
