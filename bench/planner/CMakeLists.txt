hoist_needs(loops)
hoist_add_program(bench_planner LIBRARIES hoist::loops hoist::support)
target_include_directories(bench_planner PRIVATE ${PROJECT_SOURCE_DIR}/tests/loops)
