#!/usr/bin/env bash
# clang-format and clang-tidy on all the C and C++, shellcheck on the scripts, ruff and mypy on the Python.
# clang-tidy reads the release build's compile commands, so run ./test.sh first.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/scripts/setup.sh"
cd "$root"

# From 21 on, clang-tidy passes over system headers, which makes it several times faster.
tidy=clang-tidy-22
if ! command -v $tidy > /dev/null && has_apt && ! apt-cache show $tidy > /dev/null 2>&1; then tidy=clang-tidy-19; fi
require clang-format-19 $tidy shellcheck

git ls-files -z '*.cpp' '*.hpp' '*.c' '*.h' | xargs -0 clang-format-19 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
python/lint.sh

# One instruction set is enough: the others would repeat each kernel, and each finding.
git ls-files '*.cpp' '*.c' | while read -r file; do
  if grep -qF "\"$root/$file\"" build/release/compile_commands.json; then echo "$file"; fi
done | xargs -P "$(cores)" -n 4 $tidy -p build/release --quiet --extra-arg=-DHWY_COMPILE_ONLY_STATIC \
  --extra-arg=-Wno-error 2> >(grep -v 'warnings\? generated' >&2)
