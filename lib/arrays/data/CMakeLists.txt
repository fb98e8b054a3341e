hoist_add_layer(data DEPENDS array)
