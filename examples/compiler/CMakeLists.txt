hoist_needs(core trace)
include(../traced.cmake)
hoist_add_program(example_compiler LIBRARIES hoist::core hoist::trace Boost::headers range-v3::range-v3)
hoist_test_traced(example_compiler)
