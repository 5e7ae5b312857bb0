# Provides the target hwy::hwy: the parent's Highway, or else an installed one, or else a download.
# Sets abut_fetched_highway.
set(abut_min_highway 1.0.3)
if(EMSCRIPTEN)
  set(abut_min_highway 1.4.0)
endif()
set(abut_fetched_highway OFF)

function(abut_fetch_highway)
  if(NOT ABUT_FETCH_HIGHWAY)
    message(FATAL_ERROR
      "abut needs the Highway SIMD library, ${abut_min_highway} or later, and ABUT_FETCH_HIGHWAY is off. Install it "
      "(libhwy-dev on Debian and Ubuntu, libhwy in conda, highway in vcpkg and Homebrew), or add its prefix to "
      "CMAKE_PREFIX_PATH.")
  endif()
  message(STATUS "abut: Highway ${abut_min_highway} or later is not installed, so it is fetched. Without a network, "
                 "install it, or name a copy of its source in FETCHCONTENT_SOURCE_DIR_HIGHWAY.")

  # These variables end with the function. Highway's old policies would otherwise overwrite them.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  foreach(part CONTRIB EXAMPLES TESTS)
    set(HWY_ENABLE_${part} OFF)
  endforeach()
  set(HWY_FORCE_STATIC_LIBS ON)
  set(BUILD_TESTING OFF)

  include(FetchContent)
  # It is added apart from the download, since only CMake 3.28 can keep a download's other targets out of `all`.
  FetchContent_Declare(highway
    URL https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
    URL_HASH SHA256=e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c
    SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(highway)
  if(NOT TARGET hwy)  # a parent's own declaration wins, and adds it
    add_subdirectory(${highway_SOURCE_DIR} ${highway_BINARY_DIR} EXCLUDE_FROM_ALL)
  endif()
  set(abut_fetched_highway ON PARENT_SCOPE)
endfunction()

if(NOT TARGET hwy::hwy AND NOT TARGET hwy)
  find_package(hwy ${abut_min_highway} CONFIG QUIET)
  if(NOT hwy_FOUND)
    abut_fetch_highway()
  endif()
endif()

# Highway's own build has no such name. Its headers count as the system's, so they raise no warning.
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy INTERFACE IMPORTED)
  target_link_libraries(hwy::hwy INTERFACE hwy)
endif()
