hoist_add_layer(data DEPENDS array PRIVATE_LIBRARIES fmt::fmt-header-only SYSTEM_LIBRARIES png.h=png+z)
