# The file readers, shared by the command line and the lab. Users include io/read.hpp.
find_package(fmt CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(Iconv REQUIRED)
# Its CMake package differs from one version to the next, and it is only headers.
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

add_library(abut_io STATIC
  foreign.cpp
  globe.cpp
  input.cpp
  numbers.cpp
  platform.cpp
  read.cpp
  recorder.cpp
  text.cpp

  json/coco.cpp
  json/events.cpp
  json/geojson.cpp

  mesh/mesh.cpp
  mesh/obj.cpp
  mesh/ply.cpp
  mesh/stl.cpp

  table/layout.cpp
  table/table.cpp
  table/units.cpp
)
target_include_directories(abut_io PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_include_directories(abut_io SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(abut_io PUBLIC abut::abut abut_columns
                      PRIVATE fmt::fmt FastFloat::fast_float Iconv::Iconv)
abut_set_warnings(abut_io)
abut_exact_arithmetic(abut_io)
# The macros of windows.h are kept from the other files.
set_source_files_properties(platform.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION "${WIN32}")
if(WIN32)
  target_link_libraries(abut_io PRIVATE shell32)
endif()
if(MSVC)
  target_compile_definitions(abut_io PUBLIC _CRT_SECURE_NO_WARNINGS NOMINMAX)
  target_compile_options(abut_io PUBLIC /utf-8 PRIVATE /wd5030)  # the latter is for [[gnu::...]]
endif()
