hoist_add_layer(support SYSTEM_LIBRARIES utf8cpp/utf8.h fast_float/fast_float.h csv.h=csv sha2.h=md)
