hoist_add_layer(array DEPENDS pack)

# The commands and the tests use the built-in packs.
if(HOIST_TOOLS OR HOIST_TESTS)
  hoist_enable_component(builtin)
endif()
