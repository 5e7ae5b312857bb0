#!/usr/bin/env bash
# Builds the library's tests for AArch64 and runs them under qemu, so that the kernels run on NEON.
# It needs Debian on x86-64, and enables the arm64 architecture in dpkg, which may update the C library.
# Arguments go to CMake.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/scripts/setup.sh"
cd "$root"

dpkg --print-foreign-architectures | grep -qx arm64 || as_root dpkg --add-architecture arm64
require cmake ninja-build g++-aarch64-linux-gnu qemu-user libhwy-dev:arm64 libgtest-dev:arm64 libstdc++6:arm64

quietly cmake -S . -B build/neon -G Ninja -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DCMAKE_CXX_FLAGS=-DHWY_COMPILE_ONLY_STATIC \
  -DABUT_TEST_TIMEOUT=3000 \
  -DABUT_BUILD_CLI=OFF -DABUT_BUILD_LAB=OFF -DABUT_BUILD_EXAMPLES=OFF "$@"
quietly cmake --build build/neon --target core_tests finder_tests world_tests
test_in neon --label-regex 'core|finder|world'
