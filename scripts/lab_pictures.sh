#!/usr/bin/env bash
# Makes the pictures of the lab in docs/images: scripts/lab_pictures.sh [path to abut-lab]
# Needs xvfb-run, ImageMagick, pngquant and the Roboto font (fonts-roboto-unhinted).
# The pictures show times, so run it on a quiet machine.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
lab=${1:-$root/build/release/bin/abut-lab}
images=$root/docs/images
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# shoot NAME ARGUMENTS...
shoot() {
  xvfb-run --auto-servernum --server-args '-screen 0 1400x1000x24' \
    "$lab" "${@:2}" --screenshot "$work/$1.png"
}

publish() { pngquant --force --strip --speed 1 --nofs --output "$images/$1.png" "$work/$1.png"; }

mkdir -p "$images"
shoot lab --paused --method spatial-hash -n 400
publish lab

# The stage alone, under each method.
tiles=()
for view in brute-force:30 spatial-hash:150 neighbor-grid:150 sweep-and-prune:60 \
  quadtree:300 kd-tree:150 bvh:150 auto:640; do
  method=${view%:*}
  shoot "$method" --paused --method "$method" -n "${view#*:}"
  tiles+=(-label "$method" "$work/$method.png[830x752+0+84]")
done
montage -background '#0d1117' -fill '#e3e9f0' -font Roboto -pointsize 17 "${tiles[@]}" \
  -tile 4x -geometry 400x362+4+6 "$work/methods.png"
publish methods
