# What the command line, the lab and the benchmark share when they time methods and compare their answers.
add_library(abut_measuring STATIC clocks.cpp)
target_include_directories(abut_measuring PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(abut_measuring PUBLIC abut::abut)
abut_set_warnings(abut_measuring)
