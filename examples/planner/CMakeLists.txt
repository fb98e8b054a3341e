hoist_needs(planner)
hoist_add_program(example_planner TEST LIBRARIES hoist::planner)
