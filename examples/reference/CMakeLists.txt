hoist_needs(builtin)
hoist_add_program(example_reference TEST LIBRARIES hoist::builtin Boost::headers)
target_compile_options(example_reference PRIVATE -O0)  # it runs for a moment
