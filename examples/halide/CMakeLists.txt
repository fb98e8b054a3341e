hoist_needs(core trace)
include(../traced.cmake)

include(halide.cmake)
if(NOT TARGET hoist_halide)
  message(STATUS "examples/halide is left out: it needs Halide 14 (Debian: libhalide14-0-dev)")
  hoist_skip_test(example_halide "Halide 14")
  return()
endif()

hoist_add_program(example_halide SOURCES main.cpp LIBRARIES hoist::core hoist::trace hoist_halide)
target_compile_options(example_halide PRIVATE -O0)  # it runs for a moment, and Halide.h is large
hoist_test_traced(example_halide)

if(TARGET hoist::builtin)
  hoist_add_program(example_halide_integers TEST SOURCES integers.cpp LIBRARIES hoist::builtin hoist_halide)
  target_compile_options(example_halide_integers PRIVATE -O0)
endif()
