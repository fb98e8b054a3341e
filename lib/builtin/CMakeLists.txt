# A layer that has include/hoist/<layer>/natives.hpp registers what the built-in packs declare as native.
file(GLOB headers CONFIGURE_DEPENDS ${hoist_SOURCE_DIR}/include/hoist/*/natives.hpp)
set(layers "")
set(includes "")
set(calls "")
foreach(layer IN LISTS HOIST_ALL_COMPONENTS)
  if(${hoist_SOURCE_DIR}/include/hoist/${layer}/natives.hpp IN_LIST headers)
    list(APPEND layers ${layer})
    string(TOUPPER ${layer} macro)
    string(APPEND includes "#ifdef HOIST_HAS_${macro}\n#include \"hoist/${layer}/natives.hpp\"\n#endif\n")
    string(APPEND calls "#ifdef HOIST_HAS_${macro}\nhoist::${layer}::register_natives(registry);\n#endif\n")
  endif()
endforeach()

hoist_add_layer(builtin DEPENDS pack trace graph OPTIONAL ${layers})

file(GLOB packs CONFIGURE_DEPENDS ${hoist_SOURCE_DIR}/strategies/*.hoist)
hoist_embed(hoist_builtin packs.inc ${packs})
file(CONFIGURE OUTPUT ${hoist_BINARY_DIR}/embedded/hoist_builtin/native_headers.inc CONTENT "@includes@" @ONLY)
file(CONFIGURE OUTPUT ${hoist_BINARY_DIR}/embedded/hoist_builtin/native_calls.inc CONTENT "@calls@" @ONLY)

# `simplifyIntegers` ships as machine code. Where the generator could not run, it is interpreted.
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(hoist_ship_native_code EXCLUDE_FROM_ALL ${hoist_SOURCE_DIR}/cmake/ship_native_code.cpp)
  target_link_libraries(hoist_ship_native_code PRIVATE hoist::pack)
  set(shipped ${hoist_BINARY_DIR}/embedded/hoist_builtin/shipped_native_code.cpp)
  set(pack ${hoist_SOURCE_DIR}/strategies/integers.hoist)
  add_custom_command(OUTPUT ${shipped} COMMAND hoist_ship_native_code ${shipped} ${pack} simplifyIntegers
    DEPENDS hoist_ship_native_code ${pack} COMMENT "Compiling the pack integers to C++" VERBATIM)
  target_sources(hoist_builtin PRIVATE ${shipped})
  set_source_files_properties(${shipped} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(hoist_builtin PRIVATE HOIST_SHIPS_NATIVE_CODE)
endif()
