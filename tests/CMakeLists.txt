# Each tests/<wing>/<layer>/*.cpp goes into hoist_test_<layer>. A CMakeLists.txt in that folder may add to it.

# Optimising the tests themselves takes far longer than it saves. What they test is built as usual.
add_compile_options(-O0)

add_library(hoist_doctest_main OBJECT harness/main.cpp)
hoist_link(hoist_doctest_main doctest::doctest)

add_library(hoist_harness STATIC harness/harness.cpp)
hoist_link(hoist_harness hoist::support)
target_include_directories(hoist_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(hoist_harness PRIVATE
  HOIST_SOURCE_DIR="${hoist_SOURCE_DIR}" HOIST_COMMAND="${hoist_BINARY_DIR}/hoist")
# Compiles several times faster than doctest's default assertions.
target_compile_definitions(hoist_harness INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_custom_target(hoist_unit_tests)
if(HOIST_TOOLS)
  add_dependencies(hoist_unit_tests hoist)
endif()

add_test(NAME package_lists COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/scripts/packages.py)

set(skipped "include([[${CMAKE_CURRENT_SOURCE_DIR}/harness/skipped.cmake]])\n")
foreach(layer IN LISTS HOIST_ENABLED_COMPONENTS)
  set(folder ${HOIST_FOLDER_OF_${layer}})
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
  file(GLOB extras CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
  if(sources)
    add_executable(hoist_test_${layer} ${sources})
    hoist_link(hoist_test_${layer} hoist::${layer} hoist::support hoist_harness hoist_doctest_main doctest::doctest)
    add_dependencies(hoist_unit_tests hoist_test_${layer})
    add_test(NAME ${layer} COMMAND hoist_test_${layer})
    set_tests_properties(${layer} PROPERTIES LABELS unit TIMEOUT 600)
    string(APPEND skipped "hoist_report_skipped(${layer} [[$<TARGET_FILE:hoist_test_${layer}>]])\n")
    if(extras)
      add_subdirectory(${folder})
    endif()
  endif()
endforeach()

# CTest names the configuration only where a build folder has several.
if(CMAKE_CONFIGURATION_TYPES)
  file(GENERATE OUTPUT skipped-$<CONFIG>.cmake CONTENT "${skipped}")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/skipped.cmake
    "include(\${CMAKE_CURRENT_LIST_DIR}/skipped-\${CTEST_CONFIGURATION_TYPE}.cmake OPTIONAL)\n")
else()
  file(GENERATE OUTPUT skipped.cmake CONTENT "${skipped}")
endif()
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/skipped.cmake)
