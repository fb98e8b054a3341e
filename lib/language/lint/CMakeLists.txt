hoist_add_layer(lint DEPENDS pack)
