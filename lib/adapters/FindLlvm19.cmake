# The headers and shared libraries of LLVM 19. Its CMake package would need the development files of all
# that its static archives link.
find_program(HOIST_LLVM_CONFIG NAMES llvm-config-19 llvm-config REQUIRED)
execute_process(COMMAND ${HOIST_LLVM_CONFIG} --version --includedir --libdir --bindir
  OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" answers "${answers}")
list(POP_FRONT answers llvm_version llvm_includes llvm_libraries llvm_programs)
if(NOT llvm_version MATCHES "^19\\.")
  message(FATAL_ERROR "the adapters need LLVM 19, and ${HOIST_LLVM_CONFIG} is ${llvm_version}; set HOIST_LLVM_CONFIG")
endif()
set(HOIST_LLVM_PROGRAMS ${llvm_programs} CACHE INTERNAL "")
find_library(HOIST_LIBRARY_LLVM LLVM PATHS ${llvm_libraries} NO_DEFAULT_PATH REQUIRED)
