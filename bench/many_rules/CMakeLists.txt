hoist_needs(pack)
hoist_add_program(bench_many_rules LIBRARIES hoist::pack)
