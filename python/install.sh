#!/usr/bin/env bash
# Builds the wheel into build/python/dist, and installs it into the folder that is named.
set -euo pipefail
site=$(cd "${1:?Usage: python/install.sh FOLDER}" && pwd)
cd "$(dirname "$0")/.."
source python/environment.sh

# The release build's settings, at the release build's depth, let a compiler cache reuse its objects.
settings=(--config-settings=build-dir=build/wheel)
for name in CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER ABUT_WERROR; do
  if setting=$(grep -s "^$name:" build/release/CMakeCache.txt); then
    settings+=("--config-settings=cmake.define.$name=${setting#*=}")
  fi
done

rm -rf build/python/dist
"$python" -m pip wheel --quiet --no-build-isolation --no-deps --no-index "${settings[@]}" \
  --wheel-dir build/python/dist .
"$python" -m pip install --quiet --root-user-action=ignore --no-deps --no-index --target "$site" \
  build/python/dist/*.whl
