#!/usr/bin/env bash
# Builds the library and the command in build/newest, with conda-forge's newest g++, Highway, fmt and CLI11, and
# runs their tests and actionlint. It needs micromamba. Arguments go to CMake.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/scripts/setup.sh"
cd "$root"

require cmake ninja-build
conda_tools newest gxx_linux-64 libhwy fmt cli11 fast_float rapidjson gtest actionlint
[[ ${1:-} != --install-only ]] || exit 0

tools=$root/build/tools/newest
export CC=$tools/bin/x86_64-conda-linux-gnu-gcc CXX=$tools/bin/x86_64-conda-linux-gnu-g++
"$CXX" --version | sed -n 1p >&2
quietly cmake --preset release -G Ninja -B build/newest -DCMAKE_PREFIX_PATH="$tools" -DCMAKE_BUILD_RPATH="$tools/lib" \
  -DCMAKE_IGNORE_PREFIX_PATH="/usr;/" -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON -DABUT_BUILD_LAB=OFF "$@"
quietly cmake --build build/newest --parallel "$(cores)"
test_in newest

"$tools/bin/actionlint" .github/workflows/*.yml
