hoist_add_layer(trace DEPENDS core support PRIVATE_LIBRARIES nlohmann_json::nlohmann_json)

file(GLOB viewer_files CONFIGURE_DEPENDS ${hoist_SOURCE_DIR}/tools/viewer/src/*)
hoist_embed(hoist_trace viewer_files.inc ${viewer_files})
