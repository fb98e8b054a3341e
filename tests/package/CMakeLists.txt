# A user's project. .ci/checks/package builds a copy of it outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(HOIST_URL)
  include(FetchContent)
  FetchContent_Declare(hoist GIT_REPOSITORY ${HOIST_URL} GIT_TAG ${HOIST_TAG})
  FetchContent_MakeAvailable(hoist)
else()
  find_package(hoist 0.1 REQUIRED COMPONENTS core pack)
  add_executable(terms terms.cpp)
  target_link_libraries(terms PRIVATE hoist::pack)

  # The program of the embedding guide, which the check copies from examples/.
  find_package(hoist 0.1 REQUIRED COMPONENTS builtin)
  add_executable(typed_ast typed_ast.cpp)
  target_link_libraries(typed_ast PRIVATE hoist::builtin)
endif()

add_executable(own_tree own_tree.cpp)
target_link_libraries(own_tree PRIVATE hoist::core)
