# The reference scenes and awkward layouts, shared by the tests, the benchmark, the command line and the lab.
add_library(abut_scenes STATIC awkward.cpp scenes.cpp)
target_include_directories(abut_scenes PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(abut_scenes PUBLIC abut::abut)
abut_set_warnings(abut_scenes)
abut_exact_arithmetic(abut_scenes)
