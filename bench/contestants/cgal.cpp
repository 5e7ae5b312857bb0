// CGAL's box_self_intersection_d: a streamed segment tree that scans below a cutoff.
#include <CGAL/Box_intersection_d/Box_with_info_d.h>
#include <CGAL/box_intersection_d.h>

#include "contestants/libraries.hpp"

namespace abut::bench {
namespace {

template <std::size_t D>
class Cgal final : public Peer<D> {
public:
  explicit Cgal(std::ptrdiff_t cutoff) : cutoff_(cutoff) {}

  void play(std::span<const Box<D>> boxes) override {
    items_.clear();
    for (std::uint32_t i = 0; i < boxes.size(); ++i) {
      Box<D> box = boxes[i];  // CGAL wants pointers to mutable corners
      items_.emplace_back(box.min.data(), box.max.data(), i);
    }
    this->pairs_.clear();
    const auto collect = [this](const Item& a, const Item& b) {
      this->pairs_.push_back({a.info(), b.info()});
    };
    CGAL::box_self_intersection_d(items_.begin(), items_.end(), collect, cutoff_);
  }

  [[nodiscard]] bool remembers() const override { return false; }

private:
  using Item = CGAL::Box_intersection_d::Box_with_info_d<float, int{D}, std::uint32_t>;

  std::ptrdiff_t cutoff_;
  std::vector<Item> items_;
};

}  // namespace

template <std::size_t D>
BoxContestant<D> make_cgal(std::ptrdiff_t cutoff) {
  return std::make_unique<Cgal<D>>(cutoff);
}

template BoxContestant<2> make_cgal<2>(std::ptrdiff_t);
template BoxContestant<3> make_cgal<3>(std::ptrdiff_t);

}  // namespace abut::bench
