cmake_minimum_required(VERSION 3.21)
project(fetches_abut LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(abut GIT_REPOSITORY ${ABUT_URL} GIT_TAG main)
FetchContent_MakeAvailable(abut)

add_executable(app ../main.cpp)
target_link_libraries(app PRIVATE abut::abut)

# No part of the recipe: this only makes the test quicker.
target_precompile_headers(abut PRIVATE <algorithm> <cmath> <functional> <memory> <ranges> <span> <string> <vector>)
