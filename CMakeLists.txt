cmake_minimum_required(VERSION 3.21...3.25)

# Only the parent can enable a language for its own targets, and CMake's error does not name the cause.
if(CMAKE_C_COMPILER_LOADED AND NOT CMAKE_CXX_COMPILER_LOADED)
  message(WARNING "abut is written in C++, so a program in C can link it only if its project enables C++ too: "
                  "project(... LANGUAGES C CXX)")
endif()

file(STRINGS include/abut/version.h version_line REGEX "define ABUT_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(abut VERSION ${version} DESCRIPTION "Finds which of many boxes or spheres overlap" LANGUAGES CXX)

# Under add_subdirectory or FetchContent, only the library is built.
option(ABUT_BUILD_CLI "Build the abut command" ${PROJECT_IS_TOP_LEVEL})
option(ABUT_BUILD_LAB "Build abut-lab and the shooter, where SFML is found" ${PROJECT_IS_TOP_LEVEL})
option(ABUT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ABUT_BUILD_BENCH "Build the benchmark, with whichever peers are found" OFF)
option(ABUT_BUILD_PYTHON "Build the Python module; pip sets this" OFF)
option(ABUT_BUILD_FUZZERS "Build a libFuzzer target for each file reader (Clang)" OFF)
option(ABUT_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(ABUT_FETCH_HIGHWAY "Download Highway if there is none" ON)
if(NOT DEFINED ABUT_OPENMP)  # the older name of the next
  set(ABUT_OPENMP ON)
endif()
option(ABUT_THREADS "Let Options::threads start threads" ${ABUT_OPENMP})
if(PROJECT_IS_TOP_LEVEL)
  set(is_subproject OFF)
else()
  set(is_subproject ON)
endif()
option(ABUT_OPTIMIZE "Optimise the library for speed in Debug too" ${is_subproject})
option(ABUT_DROP_UNUSED "Tell a program's linker to drop the code that it never calls" ON)
option(ABUT_WASM_SIMD "Use SIMD in WebAssembly; without it the library is many times slower" ON)
option(ABUT_ASSERTIONS "Check the library's invariants in every build type, not only in Debug" OFF)
option(ABUT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  set(ABUT_TEST_TIMEOUT 300 CACHE STRING "The seconds after which a test counts as hung")
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(GNUInstallDirs)
include(cmake/CompilerFlags.cmake)
include(cmake/Highway.cmake)

# Most of the compile time would go on headers, which a unity build parses once.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

add_subdirectory(src)
include(cmake/Exports.cmake)
if(ABUT_INSTALL)
  include(cmake/Install.cmake)
endif()

add_subdirectory(apps/columns EXCLUDE_FROM_ALL)
add_subdirectory(apps/scenes EXCLUDE_FROM_ALL)
if(ABUT_BUILD_CLI OR ABUT_BUILD_LAB OR ABUT_BUILD_BENCH)
  add_subdirectory(apps/io EXCLUDE_FROM_ALL)
endif()
if(ABUT_BUILD_CLI)
  add_subdirectory(apps/cli)
endif()

if(ABUT_BUILD_LAB)
  add_subdirectory(apps/window EXCLUDE_FROM_ALL)
  add_subdirectory(apps/lab)
  add_subdirectory(examples/shooter)
endif()

if(ABUT_BUILD_BENCH OR ABUT_BUILD_EXAMPLES OR (PROJECT_IS_TOP_LEVEL AND BUILD_TESTING))
  include(cmake/Bullet.cmake)
endif()

if(ABUT_BUILD_BENCH)
  add_subdirectory(bench)
endif()

if(ABUT_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

if(ABUT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
