hoist_needs(loops)
hoist_add_program(example_planner TEST LIBRARIES hoist::loops)
