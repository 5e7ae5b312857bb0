#!/usr/bin/env bash
# Builds the wheel into build/python/dist, installs it outside the checkout, and tests it there.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
source python/environment.sh

site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
python/install.sh "$site"

cd "$site"
PYTHONPATH=$site "$python" -m pytest --quiet -p no:cacheprovider "$root/python/tests" "$@"
