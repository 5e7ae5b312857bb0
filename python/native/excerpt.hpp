// How a float32 world answers a query that float32 cannot hold, such as a radius of 0.1. Rounding the query
// could change the answer. So the objects near it are copied into a float64 world, and that is asked instead.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <variant>
#include <vector>

#include <abut/world.hpp>

namespace abut::python {

/// The ids of the same objects in two worlds, both ascending. With no objects, it maps each id to itself.
struct IdMap {
  std::vector<Id> originals, copies;

  [[nodiscard]] Id to_copy(Id id) const { return translate(id, originals, copies); }
  [[nodiscard]] Id to_original(Id id) const { return translate(id, copies, originals); }

private:
  static Id translate(Id id, const std::vector<Id>& from, const std::vector<Id>& to) {
    if (from.empty()) return id;
    const auto found = std::ranges::lower_bound(from, id);
    return found != from.end() && *found == id ? to[static_cast<std::size_t>(found - from.begin())] : Id{};
  }
};

/// Gathers every object that a batch of queries could find, and perhaps a few more.
template <std::size_t D>
class Excerpt {
public:
  using Vec = std::array<double, D>;

  explicit Excerpt(const World<D, float>& whole) : whole_(whole) {}

  void cover(const Box<D, double>& box, const Vec& delta, QueryFilter filter) {
    Box<D, float> start;
    std::array<float, D> way;
    for (std::size_t d = 0; d < D; ++d) {
      const double size = std::abs(box.min[d]) + std::abs(box.max[d]) + std::abs(delta[d]);
      if (!(size < largest)) return cover_all();
      const double padding = slack * size + std::numeric_limits<float>::min();
      start.min[d] = static_cast<float>(box.min[d] - padding);
      start.max[d] = static_cast<float>(box.max[d] + padding);
      way[d] = static_cast<float>(delta[d]);
    }
    filter.touching = true;
    filter.skip_leaving = false;
    if (delta == Vec{}) return whole_.query_each(start, [&](Id id, std::uint64_t) { keep(id); }, filter);
    const auto on_hit = [&](const auto& hit) {
      keep(hit.id);
      return 1.0F;
    };
    whole_.cast_each(start, way, on_hit, filter);
  }

  void cover(const Sphere<D, double>& sphere, const Vec& delta, const QueryFilter& filter) {
    Box<D, double> box{sphere.center, sphere.center};
    for (double& low : box.min) low -= sphere.radius;
    for (double& high : box.max) high += sphere.radius;
    cover(box, delta, filter);
  }

  /// The `k` nearest to the point are no farther than the `k` nearest to the rounded point, plus the
  /// rounding.
  void cover_nearest(const Vec& point, std::size_t k, double max_distance, const QueryFilter& filter) {
    std::array<float, D> rounded;
    const double size = size_of(point);
    if (!(size < largest)) return cover_all();
    for (std::size_t d = 0; d < D; ++d) rounded[d] = static_cast<float>(point[d]);
    const double reach = max_distance + slack * (max_distance + size) + std::numeric_limits<float>::min();
    neighbors_.resize(std::min(k, whole_.size()));
    const auto nearest = whole_.nearest(
        rounded, neighbors_, reach < largest ? static_cast<float>(reach) : whole_.no_limit, filter);
    if (nearest.empty()) return;
    const double distance = nearest.back().distance;
    cover(Sphere<D, double>{point, distance + slack * (distance + size)}, {}, filter);
  }

  /// Rounding a normal shifts its plane by more, the farther from the origin. So the planes are padded enough
  /// for a cube around the origin, and whatever reaches beyond that cube is kept too.
  void cover(std::span<const Plane<D, double>> planes, const QueryFilter& filter) {
    double half_side = 0;
    for (const auto& [normal, offset] : planes)
      if (const double distance = std::abs(offset) / size_of(normal); std::isfinite(distance))
        half_side = std::max(half_side, cube_to_region * distance);

    std::vector<Plane<D, float>> padded;
    for (const auto& [normal, offset] : planes) {
      constexpr double tiny = std::numeric_limits<float>::min();
      const double size = size_of(normal);
      const double limit = offset + slack * std::abs(offset) + (slack * size + tiny) * half_side + tiny;
      if (!(size < largest && std::abs(limit) < largest)) continue;  // without the plane, more is kept
      padded.push_back({{}, static_cast<float>(limit)});
      for (std::size_t d = 0; d < D; ++d) padded.back().normal[d] = static_cast<float>(normal[d]);
    }
    const auto keep_found = [&](Id id, std::uint64_t) { keep(id); };
    whole_.query_each(padded, keep_found, filter);

    const auto side = static_cast<float>(std::min(half_side * (1 - slack), largest));
    for (std::size_t d = 0; d < D; ++d) {
      for (const float sign : {-1.0F, 1.0F}) {
        Plane<D, float> beyond{{}, -side};
        beyond.normal[d] = sign;
        whole_.query_each({&beyond, 1}, keep_found, filter);
      }
    }
  }

  /// The objects go in by ascending id, so that ties fall as in the whole world.
  World<D, double> copy(bool touching) {
    drop_repeats();
    World<D, double> part(Options{.touching = touching});
    for (const Id id : ids_.originals) {
      const auto add = [&](const auto& shape) {
        return part.add(widened(shape), whole_.filter(id), whole_.user(id));
      };
      ids_.copies.push_back(std::visit(add, whole_.shape(id)));
    }
    return part;
  }

  [[nodiscard]] const IdMap& ids() const { return ids_; }

private:
  static constexpr double slack = 4.0 * std::numeric_limits<float>::epsilon();
  static constexpr double largest = std::numeric_limits<float>::max() / 2;  // leaves room for the padding
  /// The cube is this many times the distance of the farthest plane, which makes the padding 0.05% of that.
  static constexpr double cube_to_region = 1024;

  static double size_of(const Vec& vector) {
    double size = 0;
    for (const double x : vector) size += std::abs(x);
    return size;
  }

  static Vec widened(const std::array<float, D>& narrow) {
    Vec wide;
    std::ranges::copy(narrow, wide.begin());
    return wide;
  }
  static Box<D, double> widened(const Box<D, float>& box) { return {widened(box.min), widened(box.max)}; }
  static Sphere<D, double> widened(const Sphere<D, float>& sphere) {
    return {widened(sphere.center), sphere.radius};
  }

  void keep(Id id) {
    ids_.originals.push_back(id);
    if (ids_.originals.size() > 2 * whole_.size()) drop_repeats();
  }

  void cover_all() {
    whole_.for_each([&](Id id, std::uint64_t) { keep(id); });
  }

  void drop_repeats() {
    std::vector<Id>& ids = ids_.originals;
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  }

  const World<D, float>& whole_;
  IdMap ids_;
  std::vector<typename World<D, float>::Neighbor> neighbors_;
};

}  // namespace abut::python
