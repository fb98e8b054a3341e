hoist_add_layer(pack DEPENDS core term support PRIVATE_LIBRARIES taocpp::pegtl Threads::Threads ${CMAKE_DL_LIBS})
hoist_embed(hoist_pack native_interface.inc engine/native_interface.hpp)
