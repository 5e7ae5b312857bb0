# Most of the time that a small file takes to compile goes on its headers, and a kernel's include every
# intrinsic. In a unity build each part of the library parses them twice: for its plain files, and for its kernels.

# abut_add_part(<name> <source>...) adds sources to the library.
function(abut_add_part name)
  target_sources(abut PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})

  set(kernels "")
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} is_kernel REGEX "^#define HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
    if(is_kernel)
      list(APPEND kernels ${source})
    endif()
  endforeach()
  if(NOT CMAKE_UNITY_BUILD OR NOT kernels)
    return()
  endif()

  # Highway includes one file again for each instruction set, so CMake's own units cannot hold kernels.
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${name}_kernels.cpp)
  list(TRANSFORM kernels REPLACE ".+" "#undef HWY_TARGET_INCLUDE\n#include \"\\0\"  // NOLINT(bugprone-suspicious-include)"
       OUTPUT_VARIABLE includes)
  list(JOIN includes "\n" includes)
  file(CONFIGURE OUTPUT ${unit} @ONLY CONTENT [[
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "@name@_kernels.cpp"
#include <hwy/foreach_target.h>
#pragma push_macro("HWY_TARGET_INCLUDE")
@includes@
#pragma pop_macro("HWY_TARGET_INCLUDE")
]])
  set_source_files_properties(${kernels} PROPERTIES HEADER_FILE_ONLY ON)
  set_source_files_properties(${unit} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
  target_sources(abut PRIVATE ${unit})
endfunction()
