hoist_needs(core)
hoist_add_program(example_ast TEST LIBRARIES hoist::core)
