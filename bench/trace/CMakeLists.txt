hoist_needs(core)

# The peer is the same program over a copy of the core from which the tests for an observer are cut.
set(header ${hoist_SOURCE_DIR}/include/hoist/core/context.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} text)
function(cut_hook hook constant)
  string(FIND "${text}" "${hook}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "bench/trace expects '${hook}' in ${header}")
  endif()
  string(REPLACE "${hook}" "${constant}" text "${text}")
  set(text "${text}" PARENT_SCOPE)
endfunction()
cut_hook("state_.audience.hearing == detail::Hearing::everything" "false")
cut_hook("state_.audience.hearing != detail::Hearing::nothing" "false")
cut_hook("state_.audience.observers.mark() != mark" "false")
cut_hook("return state_.audience.observers.mark()" "return 0")
file(CONFIGURE OUTPUT unhooked/hoist/core/context.hpp CONTENT "@text@" @ONLY)

# Both go into one program, so that they can take turns; the copy gets a namespace of its own.
add_library(bench_trace_unhooked OBJECT workload.cpp)
hoist_link(bench_trace_unhooked hoist::core)
target_compile_definitions(bench_trace_unhooked PRIVATE hoist=unhooked)
target_include_directories(bench_trace_unhooked BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/unhooked)
set_target_properties(bench_trace_unhooked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

hoist_add_program(bench_trace_hook LIBRARIES hoist::core bench_trace_unhooked)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
