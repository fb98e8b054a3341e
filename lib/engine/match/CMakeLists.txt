hoist_add_layer(match DEPENDS core term support
  SYSTEM_LIBRARIES boost/context/fiber.hpp=boost_context gmpxx.h=gmp)
