hoist_add_layer(planner DEPENDS support)
