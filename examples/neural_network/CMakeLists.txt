hoist_needs(linalg)
hoist_add_program(example_neural_network TEST LIBRARIES hoist::linalg)
