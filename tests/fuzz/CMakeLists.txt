# A libFuzzer target for each file reader, and for World::load. docs/contributing.md says how to run them.
if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "ABUT_BUILD_FUZZERS needs Clang")
endif()

target_compile_options(abut_io PRIVATE -fsanitize=fuzzer-no-link)
target_link_options(abut_io INTERFACE -fsanitize=fuzzer-no-link)

foreach(format table obj stl ply geojson coco)
  add_executable(fuzz_${format} fuzz_reader.cpp)
  target_compile_definitions(fuzz_${format} PRIVATE ABUT_FUZZED_FORMAT=${format})
  target_link_libraries(fuzz_${format} PRIVATE abut_io)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  abut_set_warnings(fuzz_${format})
endforeach()

target_compile_options(abut PRIVATE -fsanitize=fuzzer-no-link)
target_link_options(abut INTERFACE $<BUILD_INTERFACE:-fsanitize=fuzzer-no-link>)
add_executable(fuzz_load fuzz_load.cpp)
target_include_directories(fuzz_load PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fuzz_load PRIVATE $<TARGET_PROPERTY:abut,COMPILE_DEFINITIONS>)
target_link_libraries(fuzz_load PRIVATE abut::abut)
target_link_options(fuzz_load PRIVATE -fsanitize=fuzzer)
abut_set_warnings(fuzz_load)
