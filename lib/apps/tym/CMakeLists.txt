hoist_add_layer(tym DEPENDS core support trace PRIVATE_LIBRARIES taocpp::pegtl fmt::fmt-header-only)

# In the order in which they include each other.
hoist_embed(hoist_tym runtime.inc runtime/arithmetic.hpp runtime/interpreter.hpp runtime/scalars.hpp runtime/array.hpp)
