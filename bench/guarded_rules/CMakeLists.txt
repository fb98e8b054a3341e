hoist_needs(pack)
hoist_add_program(bench_guarded_rules LIBRARIES hoist::pack)
