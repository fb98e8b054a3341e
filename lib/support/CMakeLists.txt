hoist_add_layer(support)
