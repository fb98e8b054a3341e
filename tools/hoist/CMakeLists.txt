# The command. Each commands/<layer>/<name>.cpp defines hoist::cli::add_<layer>_<name>(Commands&). Sources
# in commands/<layer>/*/ and common/<layer>/ are helpers. Both kinds are built only if their layer is enabled.

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} common/*.cpp)
set(facade_sources common/command.cpp common/interrupt.cpp common/progress.cpp)
list(REMOVE_ITEM sources ${facade_sources})
set(declarations "")
set(calls "")
set(folders_with_extras "")
foreach(layer IN LISTS HOIST_ALL_COMPONENTS)
  if(NOT layer IN_LIST HOIST_ENABLED_COMPONENTS)
    continue()
  endif()
  file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    commands/${layer}/*.cpp common/${layer}/*.cpp)
  list(APPEND sources ${layer_sources})
  foreach(source IN LISTS layer_sources)
    if(source MATCHES "^commands/${layer}/([^/]+)\\.cpp$")
      string(MAKE_C_IDENTIFIER "add_${layer}_${CMAKE_MATCH_1}" function)
      string(APPEND declarations "void ${function}(Commands& commands);\n")
      string(APPEND calls "  ${function}(commands);\n")
    endif()
  endforeach()
  file(GLOB extras CONFIGURE_DEPENDS commands/${layer}/CMakeLists.txt)
  if(extras)
    list(APPEND folders_with_extras ${layer})
  endif()
endforeach()
configure_file(command_list.cpp.in command_list.cpp @ONLY)

# These two stand apart so that a test can link them with subcommands of its own.
add_library(hoist_facade STATIC ${facade_sources})
hoist_link(hoist_facade hoist::support)
target_include_directories(hoist_facade PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
add_library(hoist_main OBJECT main.cpp)
hoist_link(hoist_main hoist_facade hoist::support CLI11::CLI11)
target_compile_definitions(hoist_main PRIVATE HOIST_VERSION="${hoist_VERSION}")

add_library(hoist_commands STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/command_list.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/command_list.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(hoist_commands PUBLIC hoist_facade)
list(TRANSFORM HOIST_ENABLED_COMPONENTS PREPEND hoist:: OUTPUT_VARIABLE layers)
hoist_link(hoist_commands ${layers})

add_executable(hoist $<TARGET_OBJECTS:hoist_main>)
hoist_link(hoist hoist_commands)
# Every shared library costs start-up time, so drop those that no subcommand calls.
target_link_options(hoist PRIVATE LINKER:--as-needed)
set_target_properties(hoist PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${hoist_BINARY_DIR} EXPORT_NAME command)
add_executable(hoist::command ALIAS hoist)

foreach(layer IN LISTS folders_with_extras)
  add_subdirectory(commands/${layer})
endforeach()
