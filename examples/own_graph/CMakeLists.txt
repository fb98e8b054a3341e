hoist_needs(graph)
hoist_add_program(example_own_graph TEST LIBRARIES hoist::graph)
