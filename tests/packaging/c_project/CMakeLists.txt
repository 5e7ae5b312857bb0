cmake_minimum_required(VERSION 3.21)
project(uses_abut_from_c LANGUAGES C)

find_package(abut 0.1 REQUIRED)

add_executable(app ../../c_api/c99_test.c)
target_link_libraries(app PRIVATE abut::abut)
