#include "world/motion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "support/instantiate.hpp"

namespace abut::detail {

template <std::size_t D, class T>
double skin_of(const Box<D, T>& box) {
  constexpr double share_of_shortest_side = 1.0 / 16;
  double shortest = std::numeric_limits<double>::infinity();
  for (std::size_t d = 0; d < D; ++d) shortest = std::min(shortest, double{box.max[d]} - double{box.min[d]});
  return std::isfinite(shortest) ? shortest * share_of_shortest_side : 0;
}

template <std::size_t D, class T>
bool only_trembles(const Objects<D, T>& objects, std::size_t steps) {
  constexpr std::size_t sample_size = 128, most_fast = 4;
  const std::span<const Slot> changed = objects.changed();
  std::size_t fast = 0;
  for (std::size_t i = 0; i < sample_size && fast <= most_fast; ++i) {
    const Slot slot = changed[i * changed.size() / sample_size];
    const Box<D, T>& before = objects.before().boxes()[slot];
    fast += !holds(grown(before, skin_of(before) / static_cast<double>(steps)), objects.now().boxes()[slot]);
  }
  return fast <= most_fast;
}

template <std::size_t D, class T>
Lookahead choose_lookahead(const Objects<D, T>& objects, StepCosts costs, std::optional<Lookahead> last) {
  const std::span<const Slot> changed = objects.changed();
  const std::size_t sample_size =
      std::min(changed.size(), std::clamp<std::size_t>(changed.size() / 32, 16, 512));
  const std::size_t stride = changed.size() / sample_size;
  double top_speed = 0;
  std::array<double, D> sides{};
  for (std::size_t i = 0; i < sample_size; ++i) {
    const Slot slot = changed[i * stride];
    const Box<D, T>&before = objects.before().boxes()[slot], &now = objects.now().boxes()[slot];
    for (std::size_t d = 0; d < D; ++d) {
      // An infinite bound that stays so gives a NaN, which `max` passes over in this order.
      top_speed = std::max(std::max<double>(top_speed, before.min[d] - now.min[d]),
                           double{now.max[d] - before.max[d]});
      sides[d] += now.max[d] - now.min[d];
    }
  }

  Lookahead best;
  // A slight gain is not worth uneven steps.
  double least = costs.of_searching() * (!last ? 0.78 : last->steps > 0 ? 0.95 : 0.5);
  for (const std::size_t steps : {2, 3, 4, 6, 8, 12}) {
    const double reach = top_speed * (static_cast<double>(steps) + 0.25);  // a sample misses the very fastest
    double length = costs.pairs + costs.objects / 64;
    for (const double side : sides) length *= 1 + 2 * reach * static_cast<double>(sample_size) / side;
    const double cost =
        costs.of_listing(length, static_cast<double>(steps)) * (last && steps == last->steps ? 0.85 : 1);
    if (cost < least && reach < std::numeric_limits<T>::max()) least = cost, best = {steps, reach};
  }
  return best;
}

#define ABUT_INSTANTIATE(D, T)                                    \
  template double skin_of(const Box<D, T>&);                      \
  template bool only_trembles(const Objects<D, T>&, std::size_t); \
  template Lookahead choose_lookahead(const Objects<D, T>&, StepCosts, std::optional<Lookahead>);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
