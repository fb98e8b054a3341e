hoist_add_layer(core)
