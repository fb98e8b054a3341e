hoist_add_layer(loops DEPENDS core support pack planner PRIVATE_LIBRARIES fmt::fmt-header-only)
hoist_embed(hoist_loops loops_pack.inc ${hoist_SOURCE_DIR}/strategies/loops.hoist)
