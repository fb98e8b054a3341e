hoist_link(hoist_commands nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
