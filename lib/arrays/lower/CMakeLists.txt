hoist_add_layer(lower DEPENDS array loops data)
hoist_embed(hoist_lower placement_pack.inc ${hoist_SOURCE_DIR}/strategies/placement.hoist)
