# A libFuzzer target for each file reader. docs/cli.md says how to run them.
if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "ABUT_BUILD_FUZZERS needs Clang")
endif()

target_compile_options(abut_io PRIVATE -fsanitize=fuzzer-no-link)
target_link_options(abut_io INTERFACE -fsanitize=fuzzer-no-link)

foreach(format table obj geojson)
  add_executable(fuzz_${format} fuzz_reader.cpp)
  target_compile_definitions(fuzz_${format} PRIVATE ABUT_FUZZED_FORMAT=${format})
  target_link_libraries(fuzz_${format} PRIVATE abut_io)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  abut_set_warnings(fuzz_${format})
endforeach()
