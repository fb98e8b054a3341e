hoist_add_layer(array DEPENDS term support)
