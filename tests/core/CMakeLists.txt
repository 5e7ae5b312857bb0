abut_add_test(core SOURCES automatic_test.cpp geometry_test.cpp interface_test.cpp)
