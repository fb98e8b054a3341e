hoist_add_layer(term DEPENDS core support PRIVATE_LIBRARIES taocpp::pegtl SYSTEM_LIBRARIES gmp.h=gmp)
