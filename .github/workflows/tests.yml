# Not yet run: it has only been checked with actionlint. docs/install.md says what has been run.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Everything that .ci/run checks, on the system that it is written for.
  linux:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
      - run: scripts/test_libcxx.sh

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: brew install cli11 fast_float fmt googletest rapidjson
      - name: Build, with Highway fetched
        run: |
          cmake --preset release -DABUT_BUILD_LAB=OFF -DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON
          cmake --build --preset release --parallel 3
      - run: ctest --preset release --parallel 3

  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        toolset: [host=x64, ClangCL]
        shared: ["OFF", "ON"]
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false # the tests compare with files byte for byte
      - uses: actions/checkout@v4
      - name: Build, with vcpkg's packages
        run: |
          cmake -B build/release -T ${{ matrix.toolset }} -DBUILD_SHARED_LIBS=${{ matrix.shared }} -DABUT_BUILD_LAB=OFF \
            --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          cmake --build build/release --config Release --parallel
      - name: Test; a DLL would not use the operator new of the tests that count allocations
        run: >
          ctest --test-dir build/release --build-config Release --parallel 4 --output-on-failure
          --tests-regex "${{ matrix.shared == 'ON' && 'Outside|FromC99|Example|Page' || '.' }}"
