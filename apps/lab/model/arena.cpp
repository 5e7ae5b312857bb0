#include "lab/model/arena.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <abut/bounds.hpp>

#include "lab/model/stopwatch.hpp"

namespace abut::lab {
namespace {

constexpr double smallest_side = 800;
constexpr double crowd_of_balls = 1000, crowd_of_bars = 100;
constexpr double top_speed = 120.0 / 60;
constexpr double bar_half_thickness = 2.5;

/// That of a bar whose corners lie on a circle of this radius.
double half_length(double radius) {
  return std::sqrt(radius * radius - bar_half_thickness * bar_half_thickness);
}

}  // namespace

Arena::Arena(Kind kind, std::size_t count) : kind_(kind) { resize(count); }

Snapshot Arena::snapshot() const {
  Snapshot snapshot{.shapes = {},
                    .noun = kind_ == Kind::balls ? Noun{"ball", "balls"} : Noun{"bar", "bars"},
                    .walls = Rect{{0, 0}, {side_, side_}}};
  if (kind_ == Kind::bars && bound_ == Bound::box) {
    const Stopwatch stopwatch;
    snapshot.shapes = refitted_boxes();
    snapshot.refit_seconds = stopwatch.seconds();
  } else {
    snapshot.shapes = circles();
  }

  snapshot.tints.reserve(size());
  for (const Body& body : bodies_) {
    snapshot.tints.push_back(body.tint);
    if (kind_ == Kind::balls) continue;
    const double dx = half_length(body.radius) * std::cos(body.angle);
    const double dy = half_length(body.radius) * std::sin(body.angle);
    const auto [x, y] = body.centre;
    snapshot.bars.push_back({{x - dx, y - dy}, {x + dx, y + dy}, 2 * bar_half_thickness});
  }
  return snapshot;
}

void Arena::step() {
  for (Body& body : bodies_) {
    const Point next{body.centre[0] + body.velocity[0], body.centre[1] + body.velocity[1]};
    body.centre = clamp(next, room_for(body));
    for (std::size_t d = 0; d < 2; ++d)
      if (body.centre[d] != next[d]) body.velocity[d] = -body.velocity[d];
    body.angle += body.spin;
  }
}

void Arena::resize(std::size_t count) {
  bodies_.resize(std::min(count, size()));
  fit_walls_to(count);
  while (size() < count) bodies_.push_back(random_body());
}

void Arena::add(Point at) {
  Body body = random_body();
  body.centre = clamp(at, room_for(body));
  bodies_.push_back(body);
  fit_walls_to(size());
}

void Arena::remove(std::size_t object) {
  bodies_.erase(bodies_.begin() + static_cast<std::ptrdiff_t>(object));
  fit_walls_to(size());
}

Arena::Body Arena::random_body() {
  const bool ball = kind_ == Kind::balls;
  const double speed = ball ? top_speed : top_speed / 3;
  Body body{};
  body.radius = ball ? random_.between(4, 10) : random_.between(20, 48);
  const Rect room = room_for(body);
  for (std::size_t d = 0; d < 2; ++d) {
    body.centre[d] = std::lerp(room.min[d], room.max[d], random_.unit());
    body.velocity[d] = random_.between(-speed, speed);
  }
  body.angle = random_.between(0, std::numbers::pi);
  body.spin = ball ? 0 : random_.between(-0.03, 0.03);
  body.tint = static_cast<std::uint8_t>(random_.below(256));
  return body;
}

Rect Arena::room_for(const Body& body) const {
  return {{body.radius, body.radius}, {side_ - body.radius, side_ - body.radius}};
}

void Arena::fit_walls_to(std::size_t count) {
  const double crowd = kind_ == Kind::balls ? crowd_of_balls : crowd_of_bars;
  const double side = smallest_side * std::sqrt(std::max(static_cast<double>(count) / crowd, 1.0));
  const double growth = side / side_;
  side_ = side;
  for (Body& body : bodies_)
    body.centre = clamp(Point{body.centre[0] * growth, body.centre[1] * growth}, room_for(body));
}

std::vector<Sphere<2, double>> Arena::circles() const {
  std::vector<Sphere<2, double>> circles(size());
  std::ranges::transform(bodies_, circles.begin(),
                         [](const Body& body) { return Sphere<2, double>{body.centre, body.radius}; });
  return circles;
}

std::vector<Rect> Arena::refitted_boxes() const {
  std::vector<Rect> boxes(size());
  std::ranges::transform(bodies_, boxes.begin(), [](const Body& body) {
    const double half = half_length(body.radius), cos = std::cos(body.angle), sin = std::sin(body.angle);
    const Rect level{{-half, -bar_half_thickness}, {half, bar_half_thickness}};
    return abut::bounds(level, {{{cos, -sin}, {sin, cos}}}, body.centre);
  });
  return boxes;
}

}  // namespace abut::lab
