abut_add_test(world SOURCES events_test.cpp model_test.cpp queries_test.cpp resources_test.cpp)
# One test gives the Id pool so few generations that they run out.
target_include_directories(world_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
