# shellcheck shell=bash
# Puts conda-forge's Emscripten and node on the path, and sets the array web_settings for CMake. Source it after
# setup.sh.
conda_tools web emscripten libhwy
web_tools=${root:?}/build/tools/web
export PATH=$PATH:$web_tools/bin

# The package's Highway is compiled for this machine. A module needs only its headers, if their own
# assertions are off.
mkdir -p "$web_tools/highway"
ln -sfn ../include/hwy "$web_tools/highway/hwy"
cp "$web_tools/lib/cmake/hwy/hwy-config-version.cmake" "$web_tools/highway"
cat > "$web_tools/highway/hwy-config.cmake" << 'EOF'
add_library(hwy::hwy INTERFACE IMPORTED)
target_include_directories(hwy::hwy INTERFACE "${CMAKE_CURRENT_LIST_DIR}")
target_compile_definitions(hwy::hwy INTERFACE HWY_IS_DEBUG_BUILD=0)
EOF
sed -i 's/STREQUAL "8"/STREQUAL "4"/' "$web_tools/highway/hwy-config-version.cmake" # the size of a pointer

# shellcheck disable=SC2034  # the caller uses it
web_settings=(-Dhwy_DIR="$web_tools/highway" -DCMAKE_CROSSCOMPILING_EMULATOR="$web_tools/bin/node"
  -DCMAKE_TOOLCHAIN_FILE="$(em-config EMSCRIPTEN_ROOT)/cmake/Modules/Platform/Emscripten.cmake")
