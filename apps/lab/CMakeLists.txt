find_package(fmt CONFIG REQUIRED)
find_package(Threads REQUIRED)

# The state and logic. It needs no window, so its tests run where SFML is missing too.
add_library(abut_lab_model STATIC EXCLUDE_FROM_ALL
  model/arena.cpp
  model/axis_scale.cpp
  model/camera.cpp
  model/catalog.cpp
  model/controls.cpp
  model/file_scene.cpp
  model/inspector.cpp
  model/lab.cpp
  model/reference_scene.cpp
  model/regions.cpp
  model/searcher.cpp
  model/snapshot.cpp
  model/survey.cpp
  model/wording.cpp
)
target_link_libraries(abut_lab_model PUBLIC abut::abut abut_scenes fmt::fmt Threads::Threads)
abut_set_warnings(abut_lab_model)

if(NOT TARGET abut_window)
  return()
endif()

find_package(CLI11 CONFIG REQUIRED)

add_executable(abut-lab
  app.cpp
  arguments.cpp
  main.cpp
  view/bars.cpp
  view/objects.cpp
  view/panel.cpp
  view/plot.cpp
  view/stage.cpp
  view/structure.cpp
  view/theme.cpp
)
target_link_libraries(abut-lab PRIVATE abut_lab_model abut_window abut_io CLI11::CLI11)
abut_set_warnings(abut-lab)

if(NOT MSVC)
  # Optimising the argument parser would only slow the build.
  set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

if(ABUT_INSTALL)
  install(TARGETS abut-lab)
endif()
