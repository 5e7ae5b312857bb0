// abut's Tree as an index.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/tree.hpp>

#include "contestants/index.hpp"

namespace abut::bench {

template <std::size_t D>
class TreeIndex final : public Index<D> {
public:
  explicit TreeIndex(const auto& shapes) : tree_(shapes) {}

  double query(const Box<D>& box) override {
    std::uint64_t sum = 0;
    tree_.query_each(box, [&](std::uint32_t index) { sum += index + 1; });
    return static_cast<double>(sum);
  }

  double raycast(const Ray<D>& ray) override {
    const auto hit = tree_.raycast(ray.origin, ray.delta);
    return hit ? hit->t : missed;
  }

  double raycast_any(const Ray<D>& ray) override { return tree_.raycast_any(ray.origin, ray.delta); }

  double nearest(const Point<D>& point, unsigned k) override {
    return tree_.nearest(point, std::span(neighbors_).first(k)).back().distance;
  }

private:
  Tree<D> tree_;
  std::array<typename Tree<D>::Neighbor, max_neighbors> neighbors_{};
};

}  // namespace abut::bench
