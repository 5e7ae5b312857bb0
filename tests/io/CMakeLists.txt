abut_add_test(io SOURCES formats_test.cpp guessing_test.cpp meshes_test.cpp table_test.cpp LIBRARIES abut_io)
