function(abut_set_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 /utf-8 /bigobj)
    target_compile_definitions(${target} PRIVATE NOMINMAX _CRT_SECURE_NO_WARNINGS)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                           $<$<BOOL:${ABUT_WERROR}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang") # `&` between comparisons is deliberate: it does not branch
    target_compile_options(${target} PRIVATE -Wno-bitwise-instead-of-logical)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU") # it takes the files of a unity build for headers
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
  endif()
endfunction()

# Exactness needs every operation rounded as written, whatever flags an enclosing project sets.
function(abut_exact_arithmetic target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /fp:precise)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")  # which would still fuse a product with a sum
      target_compile_options(${target} PRIVATE /clang:-ffp-contract=off)
    else()
      target_compile_options(${target} PRIVATE "/FI${PROJECT_SOURCE_DIR}/src/support/no_fused_operations.h")
    endif()
  else()
    # In this order, Clang does not warn that the second overrides a parent's -ffast-math. Without SHELL, CMake
    # would drop a flag that the parent has too, though the parent may have overridden it since.
    target_compile_options(${target} PRIVATE "SHELL:-ffp-contract=off -fno-fast-math")
    if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_SYSTEM_PROCESSOR MATCHES "86|AMD64" AND NOT EMSCRIPTEN)
      target_compile_options(${target} PRIVATE -msse2 -mfpmath=sse)  # the x87 keeps extra bits
    endif()
  endif()
endfunction()
