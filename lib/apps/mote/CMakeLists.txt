hoist_add_layer(mote DEPENDS core support trace loops PRIVATE_LIBRARIES taocpp::pegtl nlohmann_json::nlohmann_json
  fmt::fmt-header-only)
