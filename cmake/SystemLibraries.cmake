# Third-party libraries that are found by a header and a file name, and not by a CMake package.
#
# An entry is HEADER for a header-only library, or else HEADER=NAME[+NAME]..., as in png.h=png+z. The first name
# is the library; the others are those that its static archive needs.
#
# Layers link the shared library, so that they can go into a user's shared library too. A program with the
# property HOIST_PREFER_ARCHIVES links the archives where they exist, and so has less to load when it starts.

macro(hoist_locate_system_library entry)
  string(REGEX MATCHALL "[^=+]+" names "${entry}")
  list(POP_FRONT names header)
  string(MAKE_C_IDENTIFIER "HOIST_INCLUDE_${header}" include_variable)
  find_path(${include_variable} ${header} PATH_SUFFIXES ${names})
  set(name "")
  if(names)
    list(GET names 0 name)
    find_library(HOIST_LIBRARY_${name} ${name})
  endif()
endmacro()

# Appends to the list `missing_list` the header of each entry that is not installed.
function(hoist_find_system_libraries missing_list)
  foreach(entry IN LISTS ARGN)
    hoist_locate_system_library(${entry})
    if(NOT ${include_variable} OR (name AND NOT HOIST_LIBRARY_${name}))
      list(APPEND ${missing_list} "<${header}>")
    endif()
  endforeach()
  set(${missing_list} "${${missing_list}}" PARENT_SCOPE)
endfunction()

# hoist_link_system_libraries(<target> <entry>...)
function(hoist_link_system_libraries target)
  set(missing "")
  hoist_find_system_libraries(missing ${ARGN})
  if(missing)
    message(FATAL_ERROR "${target} needs ${missing}; scripts/packages/ lists the Debian packages")
  endif()
  foreach(entry IN LISTS ARGN)
    hoist_locate_system_library(${entry})
    target_include_directories(${target} SYSTEM PRIVATE ${${include_variable}})
    if(NOT name)
      continue()
    endif()
    set(archives "")
    foreach(part IN LISTS names)
      find_library(HOIST_ARCHIVE_${part} lib${part}.a)
      list(APPEND archives ${HOIST_ARCHIVE_${part}})
    endforeach()
    if(NOT archives MATCHES "-NOTFOUND")
      foreach(archive IN LISTS archives)
        target_link_libraries(${target} PRIVATE
          "$<BUILD_INTERFACE:$<$<BOOL:$<TARGET_PROPERTY:HOIST_PREFER_ARCHIVES>>:${archive}>>")
      endforeach()
    endif()
    # A plain name, where the linker finds it, keeps this machine's folders out of the installed package.
    cmake_path(GET HOIST_LIBRARY_${name} PARENT_PATH folder)
    if(folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
      target_link_libraries(${target} PRIVATE ${name})
    else()
      target_link_libraries(${target} PRIVATE ${HOIST_LIBRARY_${name}})
    endif()
  endforeach()
endfunction()
