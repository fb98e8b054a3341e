hoist_add_layer(term DEPENDS support PRIVATE_LIBRARIES taocpp::pegtl)
