# The file readers, shared by the command line and the lab. Users include io/read.hpp.
find_package(fmt CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)

add_library(abut_io STATIC
  geojson.cpp
  input.cpp
  json_events.cpp
  obj.cpp
  platform.cpp
  read.cpp
  recorder.cpp
  text.cpp

  table/column_names.cpp
  table/geometry.cpp
  table/layout.cpp
  table/numbers.cpp
  table/row.cpp
  table/shape_maker.cpp
  table/table.cpp
  table/table_top.cpp
)
target_include_directories(abut_io PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(abut_io PUBLIC abut::abut
                      PRIVATE fmt::fmt FastFloat::fast_float nlohmann_json::nlohmann_json)
abut_set_warnings(abut_io)
abut_exact_arithmetic(abut_io)
# The macros of windows.h are kept from the other files.
set_source_files_properties(platform.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION "${WIN32}")
if(WIN32)
  target_link_libraries(abut_io PRIVATE shell32)
endif()
if(MSVC)
  target_compile_definitions(abut_io PUBLIC _CRT_SECURE_NO_WARNINGS NOMINMAX)
  target_compile_options(abut_io PUBLIC /utf-8)
endif()
