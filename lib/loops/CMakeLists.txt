hoist_add_layer(loops DEPENDS support)
