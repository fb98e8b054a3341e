hoist_add_layer(rec DEPENDS machine PRIVATE_LIBRARIES taocpp::pegtl)
