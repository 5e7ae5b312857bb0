enable_language(C)

# The interface as C99 sees it.
add_executable(c99_tests c99_test.c)
target_link_libraries(c99_tests PRIVATE abut::abut)
set_target_properties(c99_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_compile_options(c99_tests PRIVATE $<$<C_COMPILER_ID:GNU,Clang,AppleClang>:-pedantic-errors>)
abut_set_warnings(c99_tests)
add_test(NAME CApi.FromC99 COMMAND c99_tests)
set_tests_properties(CApi.FromC99 PROPERTIES LABELS c_api TIMEOUT ${ABUT_TEST_TIMEOUT})

# What C cannot do: compare with the reference, fail allocations, and throw.
abut_add_test(c_api SOURCES c_api_test.cpp)
