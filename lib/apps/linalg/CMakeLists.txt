hoist_add_layer(linalg DEPENDS pack PRIVATE_LIBRARIES fmt::fmt-header-only
  SYSTEM_LIBRARIES cblas.h=openblas lapacke.h=lapacke)
hoist_embed(hoist_linalg linalg_packs.inc
  ${hoist_SOURCE_DIR}/strategies/linalg.hoist ${hoist_SOURCE_DIR}/strategies/transpose.hoist)

# The command links the rules, and must not load OpenBLAS: they never share an object file with the rest.
file(GLOB rules rules/*.cpp)
file(GLOB evaluator *.cpp)
set_target_properties(hoist_linalg PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${rules} PROPERTIES UNITY_GROUP rules)
set_source_files_properties(${evaluator} PROPERTIES UNITY_GROUP evaluator)
set_source_files_properties(kernels.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fopenmp-simd;-fno-math-errno")
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Clang knows no vector forms of exp, log and their like, and warns of each loop that it leaves scalar.
  set_property(SOURCE kernels.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-pass-failed)
endif()
