# The static libraries, where there are any: a shared one would slow the start of every command.
find_path(HOIST_PNG_INCLUDE png.h REQUIRED)
find_library(HOIST_PNG_LIBRARY NAMES libpng.a png REQUIRED)
find_library(HOIST_ZLIB_LIBRARY NAMES libz.a z REQUIRED)
target_include_directories(hoist_commands SYSTEM PRIVATE ${HOIST_PNG_INCLUDE})
target_link_libraries(hoist_commands PUBLIC ${HOIST_PNG_LIBRARY} ${HOIST_ZLIB_LIBRARY})
