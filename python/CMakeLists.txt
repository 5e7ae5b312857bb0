# The compiled part of the Python package. `pip install .` builds it, with the settings in pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_hint})
find_package(Threads REQUIRED)

# Nothing relies on the GIL: a world and an iterator have a lock each, and the other objects serve one call.
nanobind_add_module(_core FREE_THREADED NB_SUPPRESS_WARNINGS
  native/columns.cpp native/labels.cpp native/module.cpp native/neighbors.cpp native/numbers.cpp native/search.cpp
  native/table.cpp native/tree.cpp native/world.cpp)
target_link_libraries(_core PRIVATE abut::abut abut_columns Threads::Threads)
abut_set_warnings(_core)
install(TARGETS _core LIBRARY DESTINATION abut COMPONENT python)

# A static Highway is linked in. A shared one is copied next to the module.
set(shared_highway)
get_target_property(highway_type hwy::hwy TYPE)
if(highway_type STREQUAL SHARED_LIBRARY)
  set(shared_highway hwy::hwy)
endif()

function(abut_run_at_install script)
  list(JOIN ARGN "\" \"" arguments)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
                  COMMAND \"${Python_EXECUTABLE}\" \"${CMAKE_CURRENT_SOURCE_DIR}/tools/${script}\" \"${arguments}\")"
          COMPONENT python)
endfunction()

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN)
  target_link_options(_core PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map")
  list(TRANSFORM shared_highway REPLACE ".+" "$<TARGET_SONAME_FILE:\\0>")
  abut_run_at_install(bundle_libraries.py "\${CMAKE_INSTALL_PREFIX}/abut/$<TARGET_FILE_NAME:_core>"
                      ${shared_highway})
elseif(WIN32)
  install(FILES $<TARGET_RUNTIME_DLLS:_core> DESTINATION abut COMPONENT python)
endif()

if(SKBUILD_METADATA_DIR)
  abut_run_at_install(collect_licenses.py ${SKBUILD_METADATA_DIR}/licenses ${NB_DIR})
endif()
