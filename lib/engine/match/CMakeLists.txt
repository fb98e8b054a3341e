hoist_add_layer(match DEPENDS core term support)
