hoist_add_layer(verify DEPENDS pack)
