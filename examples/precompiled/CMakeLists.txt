hoist_needs(builtin command)
hoist_add_program(example_precompiled TEST)
hoist_generate(example_precompiled PACK sorting.hoist)
