hoist_link(hoist_commands nlohmann_json::nlohmann_json)
hoist_link_system_libraries(hoist_commands editline/readline.h=edit+tinfo+bsd)
