# Read by CTest when it starts. A layer's test program is one entry, so each case that the program will
# skip on this machine gets an entry of its own, which CTest lists as skipped.
function(hoist_report_skipped layer program)
  execute_process(COMMAND ${program} --list-skipped ERROR_VARIABLE lines OUTPUT_QUIET TIMEOUT 60)
  string(REPLACE ";" "," lines "${lines}")
  string(REGEX MATCHALL "skipped: [^\n]*" lines "${lines}")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^skipped: (${layer}: )?" "${layer}: " name "${line}")
    add_test("${name}" echo "${line}")
    set_tests_properties("${name}" PROPERTIES LABELS unit SKIP_REGULAR_EXPRESSION "skipped")
  endforeach()
endfunction()
