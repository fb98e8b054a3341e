# The library's layers: one target each, declared by lib/<wing>/<layer>/CMakeLists.txt.

# Each layer's folder under lib/ and tests/.
set(HOIST_LAYER_FOLDERS
  support
  engine/core engine/trace engine/term engine/match engine/machine engine/egraph engine/graph
  language/pack language/lint language/verify language/prove language/rec language/server
  arrays/array arrays/planner arrays/loops arrays/data arrays/lower
  apps/linalg apps/tym apps/mote
  builtin)
set(HOIST_ADAPTER_COMPONENTS llvm mlir onnx)
if(HOIST_ADAPTERS)
  list(TRANSFORM HOIST_ADAPTER_COMPONENTS PREPEND adapters/ OUTPUT_VARIABLE adapter_folders)
  list(APPEND HOIST_LAYER_FOLDERS ${adapter_folders})
endif()
set(HOIST_ALL_COMPONENTS "")
foreach(folder IN LISTS HOIST_LAYER_FOLDERS)
  cmake_path(GET folder FILENAME layer)
  list(APPEND HOIST_ALL_COMPONENTS ${layer})
  set(HOIST_FOLDER_OF_${layer} ${folder})
endforeach()

function(hoist_enable_component name)
  if(NOT name IN_LIST HOIST_ALL_COMPONENTS)
    message(FATAL_ERROR "hoist has no component '${name}'; it has: ${HOIST_ALL_COMPONENTS}")
  endif()
  get_property(visited GLOBAL PROPERTY HOIST_VISITED_COMPONENTS)
  if(NOT name IN_LIST visited)
    set_property(GLOBAL APPEND PROPERTY HOIST_VISITED_COMPONENTS ${name})
    add_subdirectory(${hoist_SOURCE_DIR}/lib/${HOIST_FOLDER_OF_${name}} ${hoist_BINARY_DIR}/lib/${name})
  endif()
endfunction()

# Adds the chosen layers and what they depend on, and lists them in HOIST_ENABLED_COMPONENTS.
function(hoist_enable_components)
  set(wanted ${HOIST_COMPONENTS})
  if(NOT wanted)
    set(wanted ${HOIST_ALL_COMPONENTS})
  elseif(HOIST_TOOLS OR HOIST_TESTS)
    list(APPEND wanted support)
  endif()
  foreach(name IN LISTS wanted)
    hoist_enable_component(${name})
  endforeach()

  foreach(name IN LISTS HOIST_ALL_COMPONENTS)
    get_property(forwarded GLOBAL PROPERTY HOIST_${name}_FORWARDS)
    foreach(other IN LISTS forwarded)
      hoist_enable_component(${other})
      if(TARGET hoist::${other})
        target_link_libraries(hoist_${name} INTERFACE hoist::${other})
      endif()
    endforeach()
  endforeach()

  get_property(enabled GLOBAL PROPERTY HOIST_ENABLED_COMPONENTS)
  foreach(name IN LISTS enabled)
    get_property(optional GLOBAL PROPERTY HOIST_${name}_OPTIONAL)
    foreach(other IN LISTS optional)
      if(other IN_LIST enabled)
        hoist_link(hoist_${name} hoist::${other})
      endif()
    endforeach()
  endforeach()
  set(HOIST_ENABLED_COMPONENTS ${enabled} PARENT_SCOPE)
  message(STATUS "hoist components: ${enabled}")
endfunction()

# hoist_add_layer(<name> [DEPENDS <layer>...] [OPTIONAL <layer>...] [FORWARDS <layer>...]
#                 [PUBLIC_LIBRARIES <library>...] [PRIVATE_LIBRARIES <library>...]
#                 [SYSTEM_LIBRARIES <entry of SystemLibraries.cmake>...])
# Defines hoist_<name>, alias hoist::<name>, from every .cpp file under its folder; with none, it is
# header-only. An OPTIONAL layer is linked, and HOIST_HAS_<LAYER> defined, if it is enabled anyway.
# FORWARDS names the layers that were released as part of this one: its users link them too.
# If the layer has to be left out, so is the rest of the calling file.
macro(hoist_add_layer name)
  hoist_define_layer(${name} ${ARGN})
  if(NOT TARGET hoist_${name})
    return()
  endif()
endmacro()

function(hoist_define_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "DEPENDS;OPTIONAL;FORWARDS;PUBLIC_LIBRARIES;PRIVATE_LIBRARIES;SYSTEM_LIBRARIES")
  hoist_find_libraries(missing ${layer_PUBLIC_LIBRARIES} ${layer_PRIVATE_LIBRARIES})
  hoist_find_system_libraries(missing ${layer_SYSTEM_LIBRARIES})
  foreach(other IN LISTS layer_DEPENDS)
    hoist_enable_component(${other})
    if(NOT TARGET hoist::${other})
      list(APPEND missing hoist::${other})
    endif()
  endforeach()
  if(missing)
    # A project that embeds hoist should not need the packages of layers that it never links.
    if(PROJECT_IS_TOP_LEVEL OR HOIST_COMPONENTS)
      message(FATAL_ERROR "hoist::${name} needs ${missing}; scripts/packages/ lists the Debian packages")
    endif()
    message(STATUS "hoist::${name} is left out: it needs ${missing}")
    return()
  endif()

  set(target hoist_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  if(sources)
    set(scope PUBLIC)
    add_library(${target} STATIC ${sources})
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    if(NOT PROJECT_IS_TOP_LEVEL AND NOT HOIST_INSTALL)
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  else()
    set(scope INTERFACE)
    add_library(${target} INTERFACE)
  endif()
  add_library(hoist::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} ${scope} cxx_std_20)
  target_include_directories(${target} ${scope}
    $<BUILD_INTERFACE:${hoist_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

  list(TRANSFORM layer_DEPENDS PREPEND hoist:: OUTPUT_VARIABLE layers)
  target_link_libraries(${target} ${scope} ${layers} ${layer_PUBLIC_LIBRARIES})
  hoist_link_system_libraries(${target} ${layer_SYSTEM_LIBRARIES})
  foreach(library IN LISTS layer_PRIVATE_LIBRARIES)
    if(library MATCHES "^(nlohmann_json::|taocpp::|range-v3::|fmt::fmt-header-only|Boost::(headers|boost)$)")
      # Header-only: users of the installed library do not need it.
      target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${library}>)
    else()
      target_link_libraries(${target} PRIVATE ${library})
    endif()
  endforeach()

  set_property(GLOBAL APPEND PROPERTY HOIST_ENABLED_COMPONENTS ${name})
  set_property(GLOBAL PROPERTY HOIST_${name}_OPTIONAL ${layer_OPTIONAL})
  set_property(GLOBAL PROPERTY HOIST_${name}_FORWARDS ${layer_FORWARDS})
endfunction()
