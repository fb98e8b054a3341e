hoist_add_layer(graph DEPENDS pack trace)
