#!/usr/bin/env bash
# Builds the library and the command in build/libcxx with Clang and libc++, as on macOS and Android, and runs their
# tests. It needs Debian. Arguments go to CMake.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/scripts/setup.sh"
cd "$root"

require library command googletest clang-19 libc++-19-dev libc++abi-19-dev
[[ ${1:-} != --install-only ]] || exit 0

# The system's fmt is compiled for the other standard library. Iterators that are not pointers are as MSVC has them.
export CC=clang-19 CXX=clang++-19
export CXXFLAGS="-stdlib=libc++ -DFMT_HEADER_ONLY -D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_ARRAY \
  -D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_STRING_VIEW ${CXXFLAGS:-}"
quietly cmake --preset release -G Ninja -B build/libcxx -DABUT_GTEST_SOURCE=/usr/src/googletest -DABUT_BUILD_LAB=OFF \
  -DCMAKE_DISABLE_FIND_PACKAGE_Bullet=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON "$@"
quietly cmake --build build/libcxx --parallel "$(cores)"
test_in libcxx
