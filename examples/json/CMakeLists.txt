hoist_needs(core trace)
include(../traced.cmake)
hoist_add_program(example_json LIBRARIES hoist::core hoist::trace nlohmann_json::nlohmann_json)
target_compile_options(example_json PRIVATE -O0)  # it runs for a moment, and its headers are large
hoist_test_traced(example_json)
