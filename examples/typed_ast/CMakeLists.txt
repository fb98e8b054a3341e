hoist_needs(builtin)
include(../traced.cmake)
hoist_add_program(example_typed_ast LIBRARIES hoist::builtin Boost::headers)
target_compile_options(example_typed_ast PRIVATE -O0)  # it runs for a moment, and holds every combinator
hoist_test_traced(example_typed_ast)
