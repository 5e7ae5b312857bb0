#include "scenes/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

#include "scenes/random.hpp"

namespace abut::scenes {
namespace {

template <std::size_t D>
Box<D> box_of(const typename Scene<D>::Body& body) {
  Box<D> box;
  for (std::size_t d = 0; d < D; ++d) {
    box.min[d] = body.centre[d] - body.half[d];
    box.max[d] = body.centre[d] + body.half[d];
  }
  return box;
}

void require_scene(std::string_view name, std::size_t dimension) {
  const auto found = std::ranges::find(all, name, &Description::name);
  if (found == all.end()) throw std::invalid_argument("unknown scene: " + std::string(name));
  if (found->only_dimension != 0 && found->only_dimension != dimension)
    throw std::invalid_argument("scene " + std::string(name) + " exists only in " +
                                std::to_string(found->only_dimension) + "D");
}

/// The order in which this draws random numbers defines the scenes: the tests pin their pair counts.
template <std::size_t D>
class Builder {
public:
  Builder(std::string_view name, std::size_t n, std::uint64_t seed) : name_(name), n_(n), random_(seed) {
    for (auto& swarm : swarms_)
      for (float& x : swarm) x = random_.between(-20000, 20000);
  }

  Scene<D> build() {
    const std::size_t fixtures = std::min<std::size_t>(n_, name_ == "mixed" ? 3 : name_ == "pile" ? 1 : 0);
    Scene<D> scene;
    for (std::size_t i = 0; i + fixtures < n_; ++i) scene.add(body(i));

    // Insertion order must not give locality away.
    for (std::size_t i = scene.bodies.size(); i > 1; --i) {
      const std::size_t j = random_.below(i);
      std::swap(scene.bodies[i - 1], scene.bodies[j]);
      std::swap(scene.boxes[i - 1], scene.boxes[j]);
    }
    scene.moving = name_ == "level" ? n_ / 100 : scene.bodies.size();

    for (std::size_t k = 0; k < fixtures; ++k) scene.add(fixture(k));
    return scene;
  }

private:
  using Body = typename Scene<D>::Body;

  /// A body along one axis: its half-extent, the range of its centre, and its top speed.
  struct Axis {
    float half;
    double low, high, speed;
  };

  static double root(double x) { return std::pow(x, 1.0 / D); }

  Body body(std::size_t index) {
    const double shared = random_.unit();  // for what must agree between the axes
    const std::size_t long_axis = random_.below(D);
    Body body;
    for (std::size_t d = 0; d < D; ++d, index /= per_row_) {
      Axis axis = draw_axis(d, shared, d == long_axis, static_cast<double>(index % per_row_));
      float centre = random_.between(axis.low, axis.high);
      if (name_ == "clusters") {
        centre = place_in_swarm(d, shared);
        axis.low = centre - 2, axis.high = centre + 2;
      }
      body.centre[d] = centre;
      body.half[d] = axis.half;
      body.velocity[d] = random_.between(-axis.speed, axis.speed);
      body.fence.min[d] = static_cast<float>(axis.low);
      body.fence.max[d] = static_cast<float>(axis.high);
    }
    return body;
  }

  Axis draw_axis(std::size_t d, double shared, bool is_long, double slot) {
    const float half = random_.between(0.25, 0.75);
    if (name_ == "game") return {16, 16, d == 0 ? 624.0 : 344.0, 2};
    if (name_ == "balls") {
      const auto radius = static_cast<float>(4 + 6 * shared);
      return {radius, radius, 800 - radius, 2};
    }
    if (name_ == "mixed") {
      if (d == 0) extent_ = side_ * (D == 2 ? 2.5 : 2.0);
      return {half * static_cast<float>(std::min(1000.0, std::pow(1 - shared, -1.0 / D))), 0, extent_, 0.1};
    }
    if (name_ == "slivers")
      return {is_long ? static_cast<float>(5 * std::pow(10.0, shared)) : half, 0,
              side_ * (D == 2 ? 14.0 : 3.0), 0.1};
    if (name_ == "sparse")
      return {std::floor(random_.between(0, 127.99)), 0, 4096 * root(static_cast<double>(n_) / 10000), 10};
    if (name_ == "pile") {
      extent_ = static_cast<double>(per_row_);
      return {0.51F, slot + 0.48, slot + 0.52, 0.002};
    }
    return {half, 0, side_, 0.1};
  }

  float place_in_swarm(std::size_t d, double shared) {
    const double swarm = std::floor(shared * shared * 64);
    const double share = (std::sqrt(swarm + 1) - std::sqrt(swarm)) / 8;
    const double spread = root(share * static_cast<double>(n_)) * 0.25;
    return static_cast<float>(swarms_[static_cast<std::size_t>(swarm)][d] + spread * random_.bell());
  }

  /// The floor, then the triggers.
  [[nodiscard]] Body fixture(std::size_t k) const {
    Body body{};
    body.centre.fill(static_cast<float>(extent_ / 2));
    body.half.fill(static_cast<float>(extent_ / (k == 2 ? 4 : 2)));
    if (k == 0) body.centre[1] = -0.5F, body.half[1] = 0.55F;
    return body;
  }

  std::string_view name_;
  std::size_t n_;
  Random random_;
  double side_ = root(static_cast<double>(n_) * (D == 2 ? 1.0 : 2.0));
  double extent_ = side_;
  std::size_t per_row_ = static_cast<std::size_t>(std::ceil(root(static_cast<double>(n_))));
  std::array<std::array<float, D>, 64> swarms_{};
};

}  // namespace

template <std::size_t D>
void Scene<D>::add(const Body& body) {
  bodies.push_back(body);
  boxes.push_back(box_of<D>(body));
}

template <std::size_t D>
void Scene<D>::step() {
  for (std::size_t i = 0; i < moving; ++i) {
    Body& body = bodies[i];
    for (std::size_t d = 0; d < D; ++d) {
      const float next = body.centre[d] + body.velocity[d];
      body.centre[d] = std::clamp(next, body.fence.min[d], body.fence.max[d]);
      if (body.centre[d] != next) body.velocity[d] = -body.velocity[d];
    }
    boxes[i] = box_of<D>(body);
  }
}

template <std::size_t D>
Scene<D> make(std::string_view name, std::size_t n, std::uint64_t seed) {
  require_scene(name, D);
  return Builder<D>(name, n, seed).build();
}

template struct Scene<2>;
template struct Scene<3>;
template Scene<2> make(std::string_view, std::size_t, std::uint64_t);
template Scene<3> make(std::string_view, std::size_t, std::uint64_t);

}  // namespace abut::scenes
