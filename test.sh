#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the C++ and Python tests.
# Arguments go to CMake. The tests on public data files run if ABUT_DATA_DIR names their folder.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
source "$root/scripts/setup.sh"
cd "$root"

require library command lab tests
if command -v ccache > /dev/null; then # so that the Python wheel need not compile the library again
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  set -- -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@"
fi
build release all -DBUILD_TESTING=ON "$@"

ctest --preset release --parallel "$(cores)" --progress
python/test.sh
