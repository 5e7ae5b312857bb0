#pragma once

#include <algorithm>
#include <deque>
#include <vector>

namespace abut::lab {

/// The median of the last half second's values: a time that changed every frame could not be read.
class RunningMedian {
public:
  void add(double value) {
    values_.push_back(value);
    if (values_.size() > 31) values_.pop_front();
  }
  void clear() { values_.clear(); }

  [[nodiscard]] double value() const {
    std::vector<double> sorted(values_.begin(), values_.end());
    std::ranges::sort(sorted);
    return sorted.empty() ? 0 : sorted[(sorted.size() - 1) / 2];
  }

private:
  std::deque<double> values_;
};

}  // namespace abut::lab
