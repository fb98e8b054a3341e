hoist_needs(builtin)
hoist_add_program(example_pack_library TEST LIBRARIES hoist::builtin)
configure_file(mine.hoist mine.hoist COPYONLY)
