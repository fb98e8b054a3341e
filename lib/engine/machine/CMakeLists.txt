hoist_add_layer(machine DEPENDS match PRIVATE_LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
hoist_embed(hoist_machine native_interface.inc native_interface.hpp general/cells.hpp)
