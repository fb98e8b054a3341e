hoist_needs(builtin)
hoist_add_program(example_reference TEST SOURCES main.cpp LIBRARIES hoist::builtin Boost::headers)
target_compile_options(example_reference PRIVATE -O0)  # it runs for a moment

hoist_needs(lint verify rec lower tym mote)
hoist_add_program(example_reference_tools TEST SOURCES tools.cpp
                  LIBRARIES hoist::builtin hoist::lint hoist::verify hoist::rec hoist::lower hoist::tym hoist::mote)
target_compile_options(example_reference_tools PRIVATE -O0)
