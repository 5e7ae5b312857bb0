# The window that the lab and the shooter share. Where something is missing, abut_window is not defined.

# SFML 3 renamed the components, and neither version accepts a request for the other.
find_package(SFML 3 QUIET COMPONENTS Graphics)
if(SFML_FOUND)
  set(sfml_graphics SFML::Graphics)
else()
  find_package(SFML 2.5 QUIET COMPONENTS graphics)
  set(sfml_graphics sfml-graphics)
endif()

find_package(OpenGL QUIET)

# Dear ImGui has no build of its own: vcpkg gives it a CMake package, and Debian a pkg-config file.
find_package(imgui CONFIG QUIET)
find_package(PkgConfig QUIET)
set(imgui_target imgui::imgui)
if(NOT imgui_FOUND AND PkgConfig_FOUND)
  pkg_check_modules(IMGUI QUIET IMPORTED_TARGET imgui)
  set(imgui_target PkgConfig::IMGUI)
endif()

set(missing "")
if(NOT SFML_FOUND)
  list(APPEND missing "SFML 2.5 or 3 (libsfml-dev)")
endif()
if(NOT TARGET ${imgui_target})
  list(APPEND missing "Dear ImGui (libimgui-dev and pkg-config)")
endif()
if(NOT OPENGL_FOUND)
  list(APPEND missing "OpenGL (libgl-dev)")
endif()
if(missing)
  list(JOIN missing ", " missing)
  message(STATUS "Skipping abut-lab and the shooter. Not found: ${missing}")
  return()
endif()

add_library(abut_window STATIC display.cpp gui.cpp mesh.cpp window.cpp)
target_compile_features(abut_window PUBLIC cxx_std_20)
target_include_directories(abut_window PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(abut_window PUBLIC ${imgui_target} OpenGL::GL PRIVATE ${sfml_graphics})
abut_set_warnings(abut_window)

if(UNIX AND NOT APPLE)
  find_package(X11 QUIET)
  if(X11_FOUND)
    target_compile_definitions(abut_window PRIVATE ABUT_WINDOW_X11)
    target_link_libraries(abut_window PRIVATE X11::X11)
    set_source_files_properties(display.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # Xlib's macros
  endif()
endif()
