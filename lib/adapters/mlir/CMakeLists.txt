include(../FindLlvm19.cmake)
foreach(name MLIR MLIRCAPIRegisterEverything)
  find_library(HOIST_LIBRARY_${name} ${name} PATHS ${llvm_libraries} NO_DEFAULT_PATH REQUIRED)
endforeach()
hoist_add_layer(mlir DEPENDS graph
  PUBLIC_LIBRARIES ${HOIST_LIBRARY_MLIRCAPIRegisterEverything} ${HOIST_LIBRARY_MLIR} ${HOIST_LIBRARY_LLVM})
target_include_directories(hoist_mlir SYSTEM PUBLIC ${llvm_includes})
