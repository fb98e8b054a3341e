# Helpers for examples/ and bench/.

# Adds every <parent>/*/CMakeLists.txt.
function(hoist_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${hoist_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list_file IN LISTS lists)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# hoist_needs(<layer>...)
# Leaves the calling CMakeLists.txt unless all these layers are enabled.
macro(hoist_needs)
  foreach(needed_layer ${ARGN})
    if(NOT TARGET hoist::${needed_layer})
      return()
    endif()
  endforeach()
endmacro()

# hoist_add_program(<target> [TEST] [SOURCES <file>...] [LIBRARIES <library>...])
# An executable, by default of this folder's .cpp files. With TEST, CTest expects it to exit with 0.
function(hoist_add_program target)
  cmake_parse_arguments(PARSE_ARGV 1 program "TEST" "" "SOURCES;LIBRARIES")
  if(NOT program_SOURCES)
    file(GLOB program_SOURCES CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  endif()
  add_executable(${target} ${program_SOURCES})
  hoist_link(${target} ${program_LIBRARIES})
  if(program_TEST AND HOIST_TESTS)
    add_test(NAME ${target} COMMAND ${target})
  endif()
endfunction()

# hoist_skip_test(<name> <what it needs>)
# Stands for a test that cannot be built or run here, so that CTest lists it as skipped.
function(hoist_skip_test name need)
  if(HOIST_TESTS)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: it needs ${need}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
  endif()
endfunction()
