set(ABUT_GTEST_SOURCE "" CACHE PATH "GoogleTest's source, for a platform that has no package of it")
if(ABUT_GTEST_SOURCE)
  set(BUILD_GMOCK OFF CACHE BOOL "")
  set(INSTALL_GTEST OFF CACHE BOOL "")
  add_subdirectory(${ABUT_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL)
  target_compile_options(gtest PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0 -w>)
else()
  find_package(GTest REQUIRED)
endif()
find_package(Threads REQUIRED)
include(GoogleTest)

add_library(abut_test_support STATIC support/allocations.cpp support/machine.cpp)
target_include_directories(abut_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(abut_test_support PUBLIC abut::abut abut_scenes GTest::gtest_main Threads::Threads
                      PRIVATE hwy::hwy)
abut_set_warnings(abut_test_support)
if(EMSCRIPTEN)
  target_link_options(abut_test_support INTERFACE -sNODERAWFS -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sEXIT_RUNTIME)
elseif(MINGW)
  target_compile_options(abut_test_support INTERFACE -Wa,-mbig-obj)
endif()
# Tests that include private headers must see the inline functions that the library has.
target_compile_definitions(abut_test_support
                           PUBLIC "$<FILTER:$<TARGET_PROPERTY:abut,COMPILE_DEFINITIONS>,INCLUDE,^ABUT_(ASSERTIONS|NO_)|^HWY_DISABLED>")
# Only the programs that count allocations are to link its operator new.
set_source_files_properties(support/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# abut_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [PREFIX <text>]) builds <name>_tests, labelled
# <name>. The prefix tells apart the tests of two programs that are built from the same files.
function(abut_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE abut_test_support ${arg_LIBRARIES})
  abut_set_warnings(${name}_tests)
  abut_exact_arithmetic(${name}_tests)
  # Optimising test code any further costs more time than it saves.
  if(NOT MSVC)
    target_compile_options(${name}_tests PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
  endif()
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       TEST_PREFIX "${arg_PREFIX}" PROPERTIES LABELS ${name} TIMEOUT ${ABUT_TEST_TIMEOUT})
endfunction()

# It uses the public interface alone, and all parts of it.
add_executable(outside_program packaging/main.cpp)
target_link_libraries(outside_program PRIVATE abut::abut)
add_test(NAME OutsideProgram COMMAND outside_program)
set_tests_properties(OutsideProgram PROPERTIES TIMEOUT ${ABUT_TEST_TIMEOUT})

add_subdirectory(bullet)
add_subdirectory(c_api)
add_subdirectory(core)
add_subdirectory(docs)
add_subdirectory(finder)
if(NOT BUILD_SHARED_LIBS)  # a shared library hides its private parts
  add_subdirectory(internal)
endif()
if(ABUT_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(ABUT_BUILD_LAB)
  add_subdirectory(lab)
endif()
add_subdirectory(world)
if(TARGET abut_io)
  add_subdirectory(io)
endif()
if(TARGET abut_cli)
  add_subdirectory(cli)
endif()
if(ABUT_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
