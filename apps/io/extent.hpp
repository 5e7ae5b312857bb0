#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include "io/dataset.hpp"

namespace abut::io {

/// The box around the points added so far.
class Extent {
public:
  void add(const Point& point) { add(Box<3, double>{point, point}); }
  void add(const Extent& other) { add(other.box_); }

  [[nodiscard]] bool empty() const { return box_.min[0] > box_.max[0]; }

  /// On the first D axes.
  template <std::size_t D>
  [[nodiscard]] Box<D, double> box() const {
    Box<D, double> result;
    std::copy_n(box_.min.begin(), D, result.min.begin());
    std::copy_n(box_.max.begin(), D, result.max.begin());
    return result;
  }

private:
  void add(const Box<3, double>& other) {
    for (std::size_t d = 0; d < 3; ++d) {
      box_.min[d] = std::min(box_.min[d], other.min[d]);
      box_.max[d] = std::max(box_.max[d], other.max[d]);
    }
  }

  static constexpr double infinity = std::numeric_limits<double>::infinity();
  Box<3, double> box_{{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};
};

}  // namespace abut::io
