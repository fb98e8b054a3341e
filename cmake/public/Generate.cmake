# hoist_generate(<target> PACK <file.hoist> [NAME <function>] [STRATEGIES <expression>...])
# Compiles a pack into the target, whose sources can then #include "<file>.hoist.hpp" and call
#   hoist::pack::Library <function>(hoist::pack::Registry = {});
# The function is load_<file> by default. Write $<SEMICOLON> for `;` in an expression.
function(hoist_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 generate "" "PACK;NAME" "STRATEGIES")
  if(NOT generate_PACK OR generate_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: hoist_generate(<target> PACK <file> [NAME <function>] [STRATEGIES <expression>...])")
  endif()
  if(NOT TARGET hoist::command)
    message(FATAL_ERROR "hoist_generate needs the hoist command: install it, or set HOIST_TOOLS=ON")
  endif()
  cmake_path(ABSOLUTE_PATH generate_PACK NORMALIZE)
  cmake_path(GET generate_PACK FILENAME file_name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated")
  set(stem "${folder}/${file_name}")
  file(MAKE_DIRECTORY "${folder}")

  set(flags "")
  if(generate_NAME)
    list(APPEND flags --name "${generate_NAME}")
  endif()
  foreach(strategy IN LISTS generate_STRATEGIES)
    list(APPEND flags -s "${strategy}")
  endforeach()
  add_custom_command(
    OUTPUT "${stem}.cpp" "${stem}.hpp"
    COMMAND hoist::command generate "${generate_PACK}" -o "${stem}.cpp" --header "${stem}.hpp"
            --depfile "${stem}.d" ${flags}
    DEPENDS "${generate_PACK}" hoist::command
    DEPFILE "${stem}.d"
    COMMENT "Generating C++ for ${file_name}"
    VERBATIM)
  set_source_files_properties("${stem}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${stem}.cpp" "${stem}.hpp")
  target_include_directories(${target} PRIVATE "${folder}")
  target_link_libraries(${target} PRIVATE hoist::pack)
endfunction()
