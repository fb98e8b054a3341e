hoist_link(hoist_test_builtin hoist::array Boost::headers)

if(HOIST_TOOLS)
  file(GLOB pages CONFIGURE_DEPENDS ${hoist_SOURCE_DIR}/README.md ${hoist_SOURCE_DIR}/docs/*.md)
  foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    add_test(NAME manual_${name}
      COMMAND ${hoist_SOURCE_DIR}/scripts/check-docs --hoist $<TARGET_FILE:hoist> --status-if-skipped 77 ${page})
    set_tests_properties(manual_${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  add_test(NAME repl_on_terminal COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/repl_on_terminal.py $<TARGET_FILE:hoist>)
  add_test(NAME interrupts_and_progress
    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/interrupts_and_progress.py $<TARGET_FILE:hoist>)
  set_tests_properties(interrupts_and_progress PROPERTIES SKIP_RETURN_CODE 77)
endif()

# Only a build of chosen components may lack the natives that a built-in pack declares.
if(HOIST_COMPONENTS)
  target_compile_definitions(hoist_test_builtin PRIVATE HOIST_PARTIAL_BUILD)
endif()
