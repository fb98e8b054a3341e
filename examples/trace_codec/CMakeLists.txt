hoist_needs(trace)
hoist_add_program(example_trace_codec TEST LIBRARIES hoist::trace)
