hoist_needs(builtin)
hoist_add_program(bench_rules LIBRARIES hoist::builtin)
