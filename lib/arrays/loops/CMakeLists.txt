hoist_add_layer(loops DEPENDS core support planner)
