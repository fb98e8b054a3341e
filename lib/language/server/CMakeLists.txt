hoist_add_layer(server DEPENDS lint PRIVATE_LIBRARIES nlohmann_json::nlohmann_json)
