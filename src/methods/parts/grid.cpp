#include "methods/parts/grid.hpp"

#include <span>

#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

constexpr std::size_t most_samples = 255;

/// Some measure of a few boxes, spread over the list without a stride that the list might share.
class Sample {
public:
  template <std::size_t D, class T, class Measure>
  Sample(const BothSets<D, T>& boxes, Measure measure) {
    const std::size_t count = std::clamp<std::size_t>(boxes.size() / 8, 7, most_samples);
    for (std::uint64_t i = 0; i < std::min<std::size_t>(count, boxes.size()); ++i) {
      const std::uint64_t fraction = (i * hash_steps[0]) >> 32;
      const std::uint64_t number = boxes.size() <= count ? i : (fraction * boxes.size()) >> 32;
      const double value = measure(boxes[static_cast<std::uint32_t>(number)]);
      if (std::isfinite(value)) values_[size_++] = value;
    }
  }

  std::span<double> values() { return {values_.data(), size_}; }

private:
  std::array<double, most_samples> values_;
  std::size_t size_ = 0;
};

/// Zero if there are no values.
double median(std::span<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

template <std::size_t D, class T>
double typical_side(const BothSets<D, T>& boxes) {
  return median(Sample(boxes, [](const Box<D, T>& box) {
                  double longest = 0;
                  for (std::size_t d = 0; d < D; ++d)
                    longest = std::max(longest, double{box.max[d]} - box.min[d]);
                  return longest;
                }).values());
}

template <std::size_t D, class T>
double typical_distance_from_origin(const BothSets<D, T>& boxes) {
  return median(Sample(boxes, [](const Box<D, T>& box) {
                  double furthest = 0;
                  for (const double x : box.min) furthest = std::max(furthest, std::abs(x));
                  return furthest;
                }).values());
}

/// Points have no size to go by. This is about the gap between one and the next along an axis, so a cell
/// that wide holds few of them however they cluster.
template <std::size_t D, class T>
double typical_gap(const BothSets<D, T>& boxes) {
  double widest = 0;
  for (std::size_t d = 0; d < D; ++d) {
    Sample sample(boxes, [d](const Box<D, T>& box) { return box.min[d]; });
    const std::span<double> values = sample.values();
    std::ranges::sort(values);
    std::size_t gaps = 0;
    for (std::size_t i = 1; i < values.size(); ++i)
      if (values[i] != values[i - 1]) values[gaps++] = values[i] - values[i - 1];
    widest = std::max(widest, median(values.first(gaps)) * static_cast<double>(values.size()) / boxes.size());
  }
  return widest > 0 ? widest : 1;
}

}  // namespace

template <std::size_t D, class T>
Lattice choose_grid(const BothSets<D, T>& boxes, double given_size, CellRule rule) {
  const double side = typical_side(boxes);
  if (given_size == 0) return Lattice(side > 0 ? side * rule.best : typical_gap(boxes));
  // Cells any finer than the coordinates would only use up the cell numbers.
  const double finest = typical_distance_from_origin(boxes) * std::numeric_limits<double>::epsilon();
  return Lattice(std::max({given_size, side * rule.least, finest}));
}

#define ABUT_INSTANTIATE(D, T) template Lattice choose_grid(const BothSets<D, T>&, double, CellRule);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
