hoist_link(hoist_test_builtin hoist::array)

if(HOIST_TOOLS)
  add_test(NAME manual COMMAND ${hoist_SOURCE_DIR}/scripts/check-docs --hoist $<TARGET_FILE:hoist>)
  add_test(NAME repl_on_terminal COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/repl_on_terminal.py $<TARGET_FILE:hoist>)
  add_test(NAME interrupts_and_progress
    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/interrupts_and_progress.py $<TARGET_FILE:hoist>)
endif()

# Only a build of chosen components may lack the natives that a built-in pack declares.
if(HOIST_COMPONENTS)
  target_compile_definitions(hoist_test_builtin PRIVATE HOIST_PARTIAL_BUILD)
endif()
