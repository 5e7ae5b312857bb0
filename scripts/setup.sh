# shellcheck shell=bash
# What run.sh, test.sh and .ci/run share. Source it with $root set to the repository.
# All that it prints goes to stderr, so that a pipe from ./run.sh carries only results.

# The Debian and Ubuntu packages of each part.
packages_for() {
  case $1 in
    library) echo g++ cmake ninja-build pkg-config libhwy-dev ;;
    command) echo libcli11-dev libfmt-dev libfast-float-dev nlohmann-json3-dev ;;
    lab) echo libsfml-dev libimgui-dev libstb-dev libgl-dev ;;
    bench) echo libcgal-dev libbox2d-dev libbullet-dev libboost-dev libembree-dev python3-venv ;;
    tests) echo libgtest-dev libbullet-dev ccache git xvfb xauth xdotool libgl1-mesa-dri python3-dev python3-venv ;;
    *) echo "$1" ;;
  esac
}

has_apt() { command -v apt-get > /dev/null && command -v dpkg-query > /dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# require <part or package>...: installs what is missing, or names it where there is no apt.
require() {
  local part package wanted=() missing=()
  for part in "$@"; do
    for package in $(packages_for "$part"); do wanted+=("$package"); done
  done
  if ! has_apt; then
    advice="This needs what Debian calls: ${wanted[*]}. Install your system's equivalents and try again."
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2 || true # one broken source need not stop the rest
  if ! as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" < /dev/null >&2; then
    advice="These could not be installed, which takes root and Debian 12 or Ubuntu 24.04 or later: ${missing[*]}"
  fi
}

cores() { getconf _NPROCESSORS_ONLN; }

# build <preset> <target> <CMake argument>...: quiet unless it fails or has a terminal to show progress on.
build() {
  local directory=${root:?}/build/$1 preset=$1 target=$2
  shift 2
  local -x CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}
  if command -v ninja > /dev/null; then local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  [[ -d $directory ]] || echo "Building in $directory; the first time takes a few minutes." >&2

  quietly cmake -S "$root" --preset "$preset" "$@"
  # shellcheck disable=SC2086  # there may be several targets
  if [[ -t 2 ]]; then
    cmake --build "$directory" --target $target >&2 || give_up
  else
    quietly cmake --build "$directory" --target $target
  fi
}

quietly() {
  local output
  output=$("$@" 2>&1 < /dev/null) && return
  echo "$output" >&2
  give_up
}

give_up() {
  [[ -z ${advice:-} ]] || echo "$advice" >&2
  exit 1
}
