# Defines the target hoist_halide in the including folder, if Halide is installed.
find_path(HOIST_HALIDE_INCLUDE Halide.h PATH_SUFFIXES halide14)
find_library(HOIST_HALIDE_LIBRARY NAMES Halide14 Halide)
if(HOIST_HALIDE_INCLUDE AND HOIST_HALIDE_LIBRARY)
  add_library(hoist_halide INTERFACE IMPORTED)
  target_include_directories(hoist_halide INTERFACE ${HOIST_HALIDE_INCLUDE})
  target_link_libraries(hoist_halide INTERFACE ${HOIST_HALIDE_LIBRARY})
endif()
