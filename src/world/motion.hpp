// Judging from a sample whether a list of near pairs would pay. It steers the speed of a step, never its
// events.
#pragma once

#include <cstddef>
#include <optional>

#include "world/objects.hpp"

namespace abut::detail {

/// Rough costs of a step, in tests of one pair.
struct StepCosts {
  double objects, pairs;

  [[nodiscard]] double of_searching() const { return 11 * objects + 4 * pairs; }
  /// With a list of that length, made once for that many steps.
  [[nodiscard]] double of_listing(double length, double steps) const {
    return (12 * objects + 3 * length) / steps + objects + length;
  }
};

/// How far a trembling object's cell reaches beyond it.
template <std::size_t D, class T>
double skin_of(const Box<D, T>& box);

/// Whether nearly all that changed would keep within its skin for `steps` at its present speed.
template <std::size_t D, class T>
bool only_trembles(const Objects<D, T>& objects, std::size_t steps);

/// Cells for objects that travel: all reach as far as the fastest goes in some steps.
struct Lookahead {
  std::size_t steps = 0;  ///< 0 if searching at each step is cheaper
  double reach = 0;
};

/// It keeps to the `last` choice unless another is far better: a change of mind may allocate, and the noise
/// in a sample is no reason for that.
template <std::size_t D, class T>
Lookahead choose_lookahead(const Objects<D, T>& objects, StepCosts costs, std::optional<Lookahead> last);

}  // namespace abut::detail
