// Boost.Geometry's R-tree, bulk-loaded by its packing constructor.
#define BOOST_ALLOW_DEPRECATED_HEADERS  // 1.74 includes some itself
#include <boost/geometry/algorithms/comparable_distance.hpp>
#include <boost/geometry/algorithms/intersects.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/geometries/segment.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/strategies.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include <cmath>

#include "contestants/libraries.hpp"

namespace abut::bench {
namespace {

namespace geometry = boost::geometry;

template <std::size_t D>
class PackedTree {
public:
  using Point = geometry::model::point<float, D, geometry::cs::cartesian>;
  using Bounds = geometry::model::box<Point>;
  using Item = std::pair<Bounds, std::uint32_t>;

  static Point point(const std::array<float, D>& p) { return std::make_from_tuple<Point>(p); }
  static Bounds bounds(const Box<D>& box) { return {point(box.min), point(box.max)}; }

  /// Of the boxes from `first` on.
  void pack(std::span<const Box<D>> boxes, std::uint32_t first) {
    items_.clear();
    for (std::uint32_t i = first; i < boxes.size(); ++i) items_.emplace_back(bounds(boxes[i]), i);
    tree_ = Tree(items_.begin(), items_.end());
  }

  template <class Predicate, class Visit>
  void query(const Predicate& predicate, Visit visit) const {
    tree_.query(predicate, boost::make_function_output_iterator(visit));
  }

  /// Adds the pairs of an item of this tree and a later item of `other`. Going in the tree's own order
  /// makes each query walk much the same nodes as the last.
  void join(const PackedTree& other, std::vector<Pair>& pairs) const {
    if (other.tree_.empty()) return;
    for (const Item& a : tree_)
      other.query(geometry::index::intersects(a.first), [&](const Item& b) {
        if (a.second < b.second) pairs.push_back({a.second, b.second});
      });
  }

private:
  // Packing ignores the balancing algorithm; only the node size counts.
  using Tree = geometry::index::rtree<Item, geometry::index::linear<16>>;

  std::vector<Item> items_;
  Tree tree_;
};

template <std::size_t D>
class Boost final : public RebuildingPeer<D> {
  void add_resting_pairs(std::span<const Box<D>> boxes) override {
    resting_tree_.pack(boxes, this->moving_);
    resting_tree_.join(resting_tree_, this->pairs_);
  }

  void add_moving_pairs(std::span<const Box<D>> boxes) override {
    moving_tree_.pack(boxes.first(this->moving_), 0);
    moving_tree_.join(moving_tree_, this->pairs_);
    moving_tree_.join(resting_tree_, this->pairs_);
  }

  PackedTree<D> moving_tree_, resting_tree_;
};

template <std::size_t D>
class BoostIndex final : public Index<D> {
public:
  explicit BoostIndex(std::span<const Box<D>> boxes) : boxes_(boxes) { tree_.pack(boxes, 0); }

  double query(const Box<D>& box) override {
    std::uint64_t sum = 0;
    tree_.query(geometry::index::intersects(Tree::bounds(box)),
                [&](const Item& item) { sum += item.second + 1; });
    return static_cast<double>(sum);
  }

  double raycast(const Ray<D>& ray) override {
    const geometry::model::segment<typename Tree::Point> segment(Tree::point(ray.origin),
                                                                 Tree::point(ray.end()));
    FirstHit<D> first(ray);
    tree_.query(geometry::index::intersects(segment),
                [&](const Item& item) { first.test(boxes_[item.second]); });
    return first.t();
  }

  double nearest(const std::array<float, D>& point, unsigned k) override {
    double farthest = 0;
    tree_.query(geometry::index::nearest(Tree::point(point), k), [&](const Item& item) {
      farthest = std::max<double>(farthest, geometry::comparable_distance(Tree::point(point), item.first));
    });
    return std::sqrt(farthest);
  }

private:
  using Tree = PackedTree<D>;
  using Item = typename Tree::Item;

  std::span<const Box<D>> boxes_;
  Tree tree_;
};

}  // namespace

template <std::size_t D>
BoxContestant<D> make_boost() {
  return std::make_unique<Boost<D>>();
}

template <std::size_t D>
std::unique_ptr<Index<D>> make_boost_index(std::span<const Box<D>> boxes) {
  return std::make_unique<BoostIndex<D>>(boxes);
}

template BoxContestant<2> make_boost<2>();
template BoxContestant<3> make_boost<3>();
template std::unique_ptr<Index<2>> make_boost_index(std::span<const Box<2>>);
template std::unique_ptr<Index<3>> make_boost_index(std::span<const Box<3>>);

}  // namespace abut::bench
