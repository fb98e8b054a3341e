hoist_needs(pack)
hoist_add_program(bench_laws LIBRARIES hoist::pack hoist::support)
