// nanoflann's k-d tree, with the dimension fixed when it is compiled and the metric that is meant for few
// axes.
#include <nanoflann.hpp>

#include <array>
#include <cmath>
#include <cstdint>

#include "contestants/libraries.hpp"

namespace abut::bench {
namespace {

template <std::size_t D>
struct Cloud {
  std::span<const Point<D>> points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t index, std::size_t axis) const { return points[index][axis]; }
  bool kdtree_get_bbox(auto& /*bounds*/) const { return false; }
};

template <std::size_t D>
class NanoflannIndex final : public Index<D> {
public:
  /// The tree's constructor builds it, with the default of 10 points in a leaf.
  explicit NanoflannIndex(std::span<const Point<D>> points) : cloud_{points}, tree_(D, cloud_) {}

  double nearest(const Point<D>& point, unsigned k) override {
    std::array<std::uint32_t, max_neighbors> indices;
    std::array<float, max_neighbors> squared;
    return std::sqrt(squared[tree_.knnSearch(point.data(), k, indices.data(), squared.data()) - 1]);
  }

private:
  Cloud<D> cloud_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud<D>>, Cloud<D>, D,
                                      std::uint32_t>
      tree_;
};

}  // namespace

template <std::size_t D>
std::unique_ptr<Index<D>> make_nanoflann_index(std::span<const Point<D>> points) {
  return std::make_unique<NanoflannIndex<D>>(points);
}

template std::unique_ptr<Index<2>> make_nanoflann_index<2>(std::span<const Point<2>>);
template std::unique_ptr<Index<3>> make_nanoflann_index<3>(std::span<const Point<3>>);

}  // namespace abut::bench
