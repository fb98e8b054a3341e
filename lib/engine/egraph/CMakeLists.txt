hoist_add_layer(egraph DEPENDS match)
