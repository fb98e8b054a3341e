hoist_link(hoist_test_array hoist::builtin)
if(HOIST_TOOLS)
  add_dependencies(hoist_test_array hoist)
endif()
