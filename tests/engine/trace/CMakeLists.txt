hoist_link(hoist_test_trace hoist::builtin range-v3::range-v3)

if(HOIST_TOOLS AND NOT HOIST_COMPONENTS)
  add_test(NAME case_studies COMMAND ${hoist_SOURCE_DIR}/scripts/update-traces --check $<TARGET_FILE:hoist>)
else()
  hoist_skip_test(case_studies "the command with all its components")
endif()
