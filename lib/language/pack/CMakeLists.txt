hoist_add_layer(pack DEPENDS machine FORWARDS lint verify rec)
