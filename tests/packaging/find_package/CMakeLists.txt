cmake_minimum_required(VERSION 3.21)
project(uses_installed_abut LANGUAGES CXX)

find_package(abut 0.2 REQUIRED)

add_executable(app ../main.cpp)
target_link_libraries(app PRIVATE abut::abut)
