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

  # These variables end with the function. Highway's old policies would overwrite them, and leave
  # BUILD_SHARED_LIBS in the parent's cache.
  foreach(policy CMP0077 CMP0102 CMP0126)
    set(CMAKE_POLICY_DEFAULT_${policy} NEW)
  endforeach()
  foreach(part CONTRIB EXAMPLES TESTS)
    set(HWY_ENABLE_${part} OFF)
  endforeach()
  set(BUILD_SHARED_LIBS OFF)
  set(BUILD_TESTING OFF)
  set(CMAKE_CXX_STANDARD 17)  # it warns of a parent's older one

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
  if(EMSCRIPTEN)  # which refuses Highway's -fno-exceptions beside a program's -fwasm-exceptions
    get_target_property(options hwy COMPILE_OPTIONS)
    list(REMOVE_ITEM options -fno-exceptions -fno-cxx-exceptions)
    set_property(TARGET hwy PROPERTY COMPILE_OPTIONS ${options})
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
  target_include_directories(hwy::hwy SYSTEM INTERFACE $<TARGET_PROPERTY:hwy,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
