# CMake's own message for a missing package does not say what to install, and pip shows little else.
find_package(hwy 1.0 CONFIG QUIET)
if(NOT hwy_FOUND)
  message(FATAL_ERROR
    "abut needs the Highway SIMD library, 1.0 or later. Install it, then try again:\n"
    "  Debian, Ubuntu:  sudo apt install libhwy-dev\n"
    "  Fedora:          sudo dnf install highway-devel\n"
    "  Arch:            sudo pacman -S highway\n"
    "  macOS:           brew install highway\n"
    "  conda:           conda install -c conda-forge libhwy\n"
    "  vcpkg:           vcpkg install highway\n"
    "If it is installed in an unusual place, add that prefix to CMAKE_PREFIX_PATH.")
endif()
