# What the names of a table's columns mean. The file readers and the Python module both link it, so it uses
# only the standard library. Users include columns/columns.hpp.
add_library(abut_columns STATIC geometry.cpp names.cpp)
target_include_directories(abut_columns PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_compile_features(abut_columns PUBLIC cxx_std_20)
set_target_properties(abut_columns PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
abut_set_warnings(abut_columns)
