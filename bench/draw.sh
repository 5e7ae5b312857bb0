#!/usr/bin/env bash
# bench/draw.sh FOLDER [--png]: draws the charts of the tables that abut-bench wrote there.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
pushd "$root" > /dev/null
source python/environment.sh >&2
popd > /dev/null
exec "$python" "$root/bench/python/charts.py" "$@"
