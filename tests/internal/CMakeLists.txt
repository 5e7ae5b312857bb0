# Tests of what the public interface cannot show. They compile the private headers as the library does.
abut_add_test(internal SOURCES stop_test.cpp)
target_include_directories(internal_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(internal_tests PRIVATE $<TARGET_PROPERTY:abut,COMPILE_DEFINITIONS>)
