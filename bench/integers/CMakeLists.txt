hoist_needs(builtin)
include(${hoist_SOURCE_DIR}/examples/halide/halide.cmake)
if(NOT TARGET hoist_halide)
  message(STATUS "bench/integers is left out: it needs Halide 14 (Debian: libhalide14-0-dev)")
  return()
endif()

hoist_add_program(bench_integers LIBRARIES hoist::builtin hoist::support hoist_halide)
target_include_directories(bench_integers PRIVATE ${hoist_SOURCE_DIR}/examples)
