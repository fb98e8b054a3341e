hoist_add_layer(term DEPENDS core support PRIVATE_LIBRARIES taocpp::pegtl)
