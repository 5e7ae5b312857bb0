#include "methods/parts/grid.hpp"

#include <span>

#include "support/instantiate.hpp"
#include "support/sampler.hpp"

namespace abut::detail {
namespace {

/// A median needs few values, and sampling must stay a small part of a search.
constexpr std::size_t min_samples = 7, max_samples = 255, boxes_per_sample = 8;

/// Some measure of a few boxes, where it is finite.
class Sample {
public:
  template <std::size_t D, class T, class Measure>
  Sample(const BothSets<D, T>& boxes, Measure measure) {
    const std::size_t population = boxes.size();
    const std::size_t count =
        std::min(population, std::clamp(population / boxes_per_sample, min_samples, max_samples));
    const Sampler sampler(population, count);
    for (std::size_t i = 0; i < count; ++i) {
      const double value = measure(boxes[static_cast<std::uint32_t>(sampler[i])]);
      if (std::isfinite(value)) values_[size_++] = value;
    }
  }

  std::span<double> values() { return {values_.data(), size_}; }

private:
  std::array<double, max_samples> values_;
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
/// that wide contains few of them however they cluster.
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
UniformGrid choose_grid(const BothSets<D, T>& boxes, double given_size, CellSizeRule rule) {
  const double side = typical_side(boxes);
  if (given_size == 0) return UniformGrid(side > 0 ? side * rule.best : typical_gap(boxes));
  // Cells any finer than the coordinates would only use up the cell numbers.
  const double finest = typical_distance_from_origin(boxes) * std::numeric_limits<double>::epsilon();
  return UniformGrid(std::max({given_size, side * rule.min, finest}));
}

ABUT_INSTANTIATE_FUNCTION(choose_grid);

}  // namespace abut::detail
