hoist_needs(linalg builtin)
hoist_add_program(example_lazy_matrices TEST LIBRARIES hoist::linalg hoist::builtin)
configure_file(mine.hoist mine.hoist COPYONLY)
