// CGAL's box intersection: a streamed segment tree that scans below a cutoff.
#include <CGAL/Box_intersection_d/Box_with_info_d.h>
#include <CGAL/box_intersection_d.h>

#include "contestants/libraries.hpp"

namespace abut::bench {
namespace {

template <std::size_t D>
class Cgal final : public RebuildingPeer<D> {
public:
  explicit Cgal(std::ptrdiff_t cutoff) : cutoff_(cutoff) {}

private:
  using Item = CGAL::Box_intersection_d::Box_with_info_d<float, int{D}, std::uint32_t>;

  struct Collect {
    std::vector<Pair>* pairs;
    void operator()(const Item& a, const Item& b) const { pairs->push_back({a.info(), b.info()}); }
  };

  void add_resting_pairs(std::span<const Box<D>> boxes) override {
    search(resting_items_, boxes, this->moving_);
  }

  void add_moving_pairs(std::span<const Box<D>> boxes) override {
    search(moving_items_, boxes.first(this->moving_), 0);
    if (resting_items_.empty()) return;
    CGAL::box_intersection_d(moving_items_.begin(), moving_items_.end(), resting_items_.begin(),
                             resting_items_.end(), Collect{&this->pairs_}, cutoff_);
  }

  void search(std::vector<Item>& items, std::span<const Box<D>> boxes, std::uint32_t first) {
    items.clear();
    for (std::uint32_t i = first; i < boxes.size(); ++i) {
      Box<D> box = boxes[i];  // CGAL wants pointers to mutable corners
      items.emplace_back(box.min.data(), box.max.data(), i);
    }
    CGAL::box_self_intersection_d(items.begin(), items.end(), Collect{&this->pairs_}, cutoff_);
  }

  std::ptrdiff_t cutoff_;
  std::vector<Item> moving_items_, resting_items_;
};

}  // namespace

template <std::size_t D>
BoxContestant<D> make_cgal(std::ptrdiff_t cutoff) {
  return std::make_unique<Cgal<D>>(cutoff);
}

template BoxContestant<2> make_cgal<2>(std::ptrdiff_t);
template BoxContestant<3> make_cgal<3>(std::ptrdiff_t);

}  // namespace abut::bench
