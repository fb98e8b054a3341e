hoist_needs(pack)
hoist_add_program(example_pack_on_ast TEST LIBRARIES hoist::pack)
target_compile_options(example_pack_on_ast PRIVATE -O0)  # it runs for a moment, and holds every combinator
