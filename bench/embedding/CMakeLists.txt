hoist_needs(core)
hoist_add_program(bench_visitor SOURCES visitor.cpp LIBRARIES hoist::core)
hoist_add_program(bench_norm SOURCES norm.cpp LIBRARIES hoist::core)
