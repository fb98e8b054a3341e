hoist_needs(planner)
hoist_add_program(bench_planner LIBRARIES hoist::planner hoist::support)
target_include_directories(bench_planner PRIVATE ${PROJECT_SOURCE_DIR}/tests/arrays/planner)
