#include "lab/model/narrow_phase.hpp"

#include <array>
#include <cmath>

namespace abut::lab {
namespace {

double dot(Point a, Point b) { return a[0] * b[0] + a[1] * b[1]; }

/// A bar as a middle, and the two vectors from there to an end and to a side.
struct TurnedBox {
  Point middle;
  std::array<Point, 2> arms;

  explicit TurnedBox(const Bar& bar) : middle(centre(spanning(bar.from, bar.to))) {
    const Point along{bar.to[0] - middle[0], bar.to[1] - middle[1]};
    const double scale = bar.thickness / 2 / std::hypot(along[0], along[1]);
    arms = {along, Point{-along[1] * scale, along[0] * scale}};
  }

  [[nodiscard]] double reach_along(Point axis) const {
    return std::abs(dot(arms[0], axis)) + std::abs(dot(arms[1], axis));
  }
};

}  // namespace

/// Two convex shapes are apart only if their shadows are apart on a line square to one of their sides.
bool bars_touch(const Bar& a, const Bar& b) {
  const TurnedBox first(a), second(b);
  const Point between{second.middle[0] - first.middle[0], second.middle[1] - first.middle[1]};
  for (const Point axis : {first.arms[0], first.arms[1], second.arms[0], second.arms[1]})
    if (std::abs(dot(between, axis)) > first.reach_along(axis) + second.reach_along(axis)) return false;
  return true;
}

bool needs_narrow_phase(const Snapshot& snapshot) {
  return snapshot.look == Look::bar || (snapshot.look == Look::ball && !is_round(snapshot.shapes));
}

bool really_touch(const Snapshot& snapshot, Pair pair) {
  if (pair.a == pair.b) return false;
  if (snapshot.look == Look::bar) return bars_touch(snapshot.bars[pair.a], snapshot.bars[pair.b]);
  const Rect &a = snapshot.outlines[pair.a], &b = snapshot.outlines[pair.b];
  return std::hypot(centre(a)[0] - centre(b)[0], centre(a)[1] - centre(b)[1]) <= (width(a) + width(b)) / 2;
}

}  // namespace abut::lab
