#pragma once

#include <vector>

namespace abut::lab {

/// One axis of a plot.
class AxisScale {
public:
  /// From 0 to `most`, with at most `most_steps` round steps.
  static AxisScale linear(double most, int most_steps);
  /// From the power of ten below `least`, which is positive, to `most`.
  static AxisScale logarithmic(double least, double most, int most_steps);

  /// 0 at the start of the axis, and 1 at its end.
  [[nodiscard]] float share(double value) const;
  [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }

private:
  bool logarithmic_ = false;
  double start_ = 0, end_ = 1;  // exponents, if logarithmic
  std::vector<double> ticks_;
};

}  // namespace abut::lab
