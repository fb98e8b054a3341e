# Each fuzz/<name>.cpp defines LLVMFuzzerTestOneInput and becomes hoist_fuzz_<name>.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(TRANSFORM HOIST_ENABLED_COMPONENTS PREPEND hoist:: OUTPUT_VARIABLE layers)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(hoist_fuzz_${name} ${source})
  hoist_link(hoist_fuzz_${name} ${layers} nlohmann_json::nlohmann_json)
  target_link_options(hoist_fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
