# A parent with a game's habits: it builds in Debug, and sets its own flags for everything.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES CXX)
set(CMAKE_BUILD_TYPE Debug)
add_compile_options(-fno-exceptions -fno-rtti -ffast-math -g0)
add_link_options(-fno-exceptions -ffast-math)

if(OWN_HIGHWAY)
  set(HWY_ENABLE_TESTS OFF CACHE BOOL "")
  add_subdirectory(${OWN_HIGHWAY} highway EXCLUDE_FROM_ALL)
endif()

include(FetchContent)
FetchContent_Declare(abut GIT_REPOSITORY ${ABUT_URL} GIT_TAG main)
FetchContent_MakeAvailable(abut)

add_executable(app ../main.cpp)
target_link_libraries(app PRIVATE abut::abut)
