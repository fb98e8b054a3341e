hoist_add_layer(pack DEPENDS machine egraph FORWARDS lint verify rec)
