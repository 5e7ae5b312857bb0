# abut-bench. It is never installed, and each peer is raced only if it is found.
find_package(fmt CONFIG REQUIRED)

add_executable(abut-bench
  main.cpp

  harness/clock.cpp
  harness/race.cpp
  harness/referee.cpp

  report/report.cpp
  report/table.cpp

  contestants/peers.cpp

  suites/awkward.cpp
  suites/reference_cases.cpp
)
target_include_directories(abut-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(abut-bench PRIVATE abut_scenes fmt::fmt)
target_compile_definitions(abut-bench PRIVATE ABUT_BENCH_OUTPUT="${PROJECT_SOURCE_DIR}/build/bench-results")
abut_set_warnings(abut-bench)

# Adds contestants/<name>.cpp, if `header` and every library after it are found.
function(abut_add_peer name header)
  string(TOUPPER ${name} id)
  find_path(ABUT_${id}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  set(needed ${ABUT_${id}_INCLUDE_DIR})
  set(libraries "")
  foreach(library IN LISTS ARGN)
    find_library(ABUT_${library}_LIBRARY ${library})
    list(APPEND libraries ${ABUT_${library}_LIBRARY})
  endforeach()
  if("${needed};${libraries}" MATCHES "NOTFOUND")
    message(STATUS "abut-bench: ${name} was not found, and is left out")
    return()
  endif()
  target_sources(abut-bench PRIVATE contestants/${name}.cpp)
  target_include_directories(abut-bench SYSTEM PRIVATE ${ABUT_${id}_INCLUDE_DIR})
  target_link_libraries(abut-bench PRIVATE ${libraries})
  set_property(SOURCE contestants/peers.cpp APPEND PROPERTY COMPILE_DEFINITIONS ABUT_HAVE_${id})
endfunction()

abut_add_peer(cgal CGAL/box_intersection_d.h)
