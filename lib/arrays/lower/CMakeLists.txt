hoist_add_layer(lower DEPENDS array loops data)
