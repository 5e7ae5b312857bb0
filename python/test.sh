#!/usr/bin/env bash
# Builds the wheel into build/python/dist, installs it outside the checkout, and tests it there.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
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

site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
"$python" -m pip install --quiet --root-user-action=ignore --no-deps --no-index --target "$site" \
  build/python/dist/*.whl

cd "$site"
PYTHONPATH=$site "$python" -m pytest --quiet -p no:cacheprovider "$root/python/tests" "$@"
