set(sources characters_test.cpp events_test.cpp queries_test.cpp)
# The others force strategies and validate structures, which a shared library hides.
if(NOT BUILD_SHARED_LIBS)
  list(APPEND sources ageing_test.cpp failure_test.cpp memory_test.cpp model_test.cpp saving_test.cpp
    scale_test.cpp streaming_test.cpp threads_test.cpp workers_test.cpp)
endif()
abut_add_test(world SOURCES ${sources})
target_include_directories(world_tests PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(world_tests PRIVATE ABUT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
