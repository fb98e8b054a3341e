hoist_needs(core trace)
include(../traced.cmake)

find_path(HOIST_HALIDE_INCLUDE Halide.h PATH_SUFFIXES halide14)
find_library(HOIST_HALIDE_LIBRARY NAMES Halide14 Halide)
if(NOT HOIST_HALIDE_INCLUDE OR NOT HOIST_HALIDE_LIBRARY)
  message(STATUS "examples/halide is left out: it needs Halide 14 (Debian: libhalide14-0-dev)")
  hoist_skip_test(example_halide "Halide 14")
  return()
endif()

hoist_add_program(example_halide LIBRARIES hoist::core hoist::trace ${HOIST_HALIDE_LIBRARY})
target_include_directories(example_halide SYSTEM PRIVATE ${HOIST_HALIDE_INCLUDE})
target_compile_options(example_halide PRIVATE -O0)  # it runs for a moment, and Halide.h is large
hoist_test_traced(example_halide)
