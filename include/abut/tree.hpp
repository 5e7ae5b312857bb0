#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <abut/detail/export.h>
#include <abut/detail/function_ref.hpp>
#include <abut/detail/shape_span.hpp>
#include <abut/options.hpp>
#include <abut/pair.hpp>
#include <abut/plane.hpp>
#include <abut/shapes.hpp>

namespace abut {

namespace detail {
template <std::size_t D, class T>
struct TreeCore;
}

/// An index of boxes, spheres or points that is built once and never changes: a level, a mesh or a cloud.
/// Its answers name a shape by its position in the list that it was built from, and ties go to the lowest.
///
/// Any number of threads may query it. No query writes or locks, and only those that return a vector or take
/// many questions at once allocate. Bad input throws Error. A copy shares the original's memory.
template <std::size_t D, class T = float>
class ABUT_API Tree {
  static_assert(D == 2 || D == 3, "abut works in two or three dimensions");
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "abut works on float or double");

public:
  using Vec = std::array<T, D>;

  struct Hit {
    std::uint32_t index;
    T t;  ///< The share of `delta` travelled, in [0, 1].
    /// Of unit length, out of the shape that was hit. From a start inside it, the shortest way out.
    Vec normal;
    T depth;  ///< At t = 0, how far to go along `normal` to only touch the shape. Otherwise 0.

    friend bool operator==(const Hit&, const Hit&) = default;
  };

  struct Neighbor {
    std::uint32_t index;
    T distance;  ///< To the shape's surface; 0 inside it.

    friend bool operator==(const Neighbor&, const Neighbor&) = default;
  };

  /// The index in a place that `nearest_many` has no neighbour for.
  static constexpr std::uint32_t no_index = ~std::uint32_t{0};
  static constexpr T no_limit = std::numeric_limits<T>::infinity();

  /// An empty tree.
  Tree() noexcept = default;
  /// Keeps no pointer to the shapes. Queries honour `touching` and ignore `margin`, as a World's do. The
  /// build and the `_many` calls use `threads` or `executor`. `method` and `cell_size` must be the defaults.
  explicit Tree(const detail::ShapesOf<D, T> auto& shapes, const Options& options = {}) {
    build(shapes, options);
  }
  /// Each point counts as a box with no size.
  explicit Tree(std::span<const Vec> points, const Options& options = {});

  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The heap memory that it holds.
  [[nodiscard]] std::size_t bytes() const noexcept;

  // What is here. `visitor(index)` is called in no promised order, and may return false to stop.

  void query_each(const Box<D, T>& box, auto&& visitor) const { visit(box, for_batch(visitor)); }
  void query_each(const Sphere<D, T>& sphere, auto&& visitor) const { visit(sphere, for_batch(visitor)); }
  /// Visits each shape unless it lies wholly outside one of the planes.
  void query_each(std::span<const Plane<D, T>> planes, auto&& visitor) const {
    visit(planes, for_batch(visitor));
  }

  // What a ray or a moving shape hits on the way from where it is to there plus `delta`.

  /// The first hit. A start inside a shape hits it at t = 0.
  [[nodiscard]] std::optional<Hit> raycast(const Vec& origin, const Vec& delta) const;
  [[nodiscard]] std::optional<Hit> cast(const Box<D, T>& box, const Vec& delta) const;
  [[nodiscard]] std::optional<Hit> cast(const Sphere<D, T>& sphere, const Vec& delta) const;

  /// Whether `raycast` would hit anything, which is quicker to find out.
  [[nodiscard]] bool raycast_any(const Vec& origin, const Vec& delta) const;

  /// Every hit, in order of t.
  [[nodiscard]] std::vector<Hit> raycast_all(const Vec& origin, const Vec& delta) const;
  [[nodiscard]] std::vector<Hit> cast_all(const Box<D, T>& box, const Vec& delta) const;
  [[nodiscard]] std::vector<Hit> cast_all(const Sphere<D, T>& sphere, const Vec& delta) const;

  /// `T on_hit(const Hit&)` returns the greatest t that is still of interest, or a negative number to stop.
  /// Every hit at or below the least value returned is visited once, roughly from near to far.
  void raycast_each(const Vec& origin, const Vec& delta, auto&& on_hit) const {
    visit_hits(origin, delta, detail::returning_limit<T>(on_hit));
  }
  void cast_each(const Box<D, T>& box, const Vec& delta, auto&& on_hit) const {
    visit_hits(box, delta, detail::returning_limit<T>(on_hit));
  }
  void cast_each(const Sphere<D, T>& sphere, const Vec& delta, auto&& on_hit) const {
    visit_hits(sphere, delta, detail::returning_limit<T>(on_hit));
  }

  // What is nearest.

  /// The nearest `out.size()` shapes that are at most `max_distance` away, in order of distance. Returns the
  /// part of `out` that it filled.
  std::span<Neighbor> nearest(const Vec& point, std::span<Neighbor> out, T max_distance = no_limit) const;

  /// `T on_neighbor(const Neighbor&)` returns the greatest distance that is still of interest, or a negative
  /// number to stop. Every shape at or within the least value returned is visited once, roughly from near to
  /// far.
  void nearest_each(const Vec& point, auto&& on_neighbor) const {
    visit_neighbors(point, detail::returning_limit<T>(on_neighbor));
  }

  // Many questions at once. The answers are those of a loop. All the input is checked first.

  /// Every overlap, in ascending (a, b), where `a` indexes `shapes` and `b` the tree's own.
  [[nodiscard]] std::vector<Pair> query_many(const detail::ShapesOf<D, T> auto& shapes) const {
    return query_batch(shapes);
  }
  /// Sets `hits[i]` to `raycast(origins[i], deltas[i])`.
  void raycast_many(std::span<const Vec> origins, std::span<const Vec> deltas,
                    std::span<std::optional<Hit>> hits) const;
  /// Sets `hits[i]` to `cast(shapes[i], deltas[i])`.
  void cast_many(const detail::ShapesOf<D, T> auto& shapes, std::span<const Vec> deltas,
                 std::span<std::optional<Hit>> hits) const {
    cast_batch(shapes, deltas, hits);
  }
  /// Sets `blocked[i]` to `raycast_any(origins[i], deltas[i])`, as 1 or 0.
  void raycast_any_many(std::span<const Vec> origins, std::span<const Vec> deltas,
                        std::span<std::uint8_t> blocked) const;
  /// Fills `out` with a row of `k` neighbours for each point. A place with no neighbour gets `no_index` and
  /// an infinite distance.
  void nearest_many(std::span<const Vec> points, std::size_t k, std::span<Neighbor> out,
                    T max_distance = no_limit) const;

private:
  using Visitor = detail::FunctionRef<bool(std::span<const std::uint32_t>)>;
  using OnHit = detail::FunctionRef<T(const Hit&)>;

  /// The library hands over its results some at a time, so that the caller's visitor can be inlined.
  static auto for_batch(auto& visitor) {
    return [&visitor](std::span<const std::uint32_t> indices) {
      return std::all_of(indices.begin(), indices.end(), detail::until_false(visitor));
    };
  }

  void build(const detail::ShapeSpan<D, T>& shapes, const Options& options);
  void visit(const Box<D, T>& box, Visitor visitor) const;
  void visit(const Sphere<D, T>& sphere, Visitor visitor) const;
  void visit(std::span<const Plane<D, T>> planes, Visitor visitor) const;
  void visit_hits(const Vec& origin, const Vec& delta, OnHit on_hit) const;
  void visit_hits(const Box<D, T>& box, const Vec& delta, OnHit on_hit) const;
  void visit_hits(const Sphere<D, T>& sphere, const Vec& delta, OnHit on_hit) const;
  void visit_neighbors(const Vec& point, detail::FunctionRef<T(const Neighbor&)> on_neighbor) const;
  [[nodiscard]] std::vector<Pair> query_batch(const detail::ShapeSpan<D, T>& shapes) const;
  void cast_batch(const detail::ShapeSpan<D, T>& shapes, std::span<const Vec> deltas,
                  std::span<std::optional<Hit>> hits) const;

  std::shared_ptr<const detail::TreeCore<D, T>> core_;  // null if it is empty
};

}  // namespace abut
