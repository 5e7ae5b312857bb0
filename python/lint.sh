#!/usr/bin/env bash
# ruff on all the repository's Python, and mypy on what pyproject.toml lists.
set -euo pipefail
cd "$(dirname "$0")/.."
source python/environment.sh

"$python" -m ruff check --quiet .
"$python" -m ruff format --quiet --diff .
"$python" -m mypy
