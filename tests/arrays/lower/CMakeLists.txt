hoist_link(hoist_test_lower hoist::builtin)
if(HOIST_TOOLS)
  add_dependencies(hoist_test_lower hoist)
endif()
