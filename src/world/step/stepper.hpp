#pragma once

#include <cstddef>
#include <optional>

#include "world/index/index.hpp"
#include "world/state/state.hpp"
#include "world/step/choose.hpp"
#include "world/step/near_pairs.hpp"
#include "world/step/workspace.hpp"

namespace abut::detail {

/// Takes a world from one step to the next. All that it keeps is there for speed, and can be thrown away.
template <std::size_t D, class T>
class Stepper {
public:
  /// Steps, or throws and leaves `state` as it was.
  void step(State<D, T>& state, Index<D, T>& index, const Workers& workers);

  /// Must be called if the state is replaced.
  void forget() noexcept { in_step_with_state_ = false; }
  /// Makes every step take one strategy, however slow. It is for tests.
  void force(std::optional<StepStrategy> strategy) { history_.forced = strategy; }
  [[nodiscard]] std::optional<StepStrategy> forced() const { return history_.forced; }

  [[nodiscard]] std::size_t bytes() const;
  void validate(const State<D, T>& state) const;

private:
  [[nodiscard]] bool find_events(const StepChoice& choice, const State<D, T>& state, Index<D, T>& index);

  StepHistory history_;
  NearPairs<D, T> near_pairs_;
  bool in_step_with_state_ = false;  // false after a failed step, which may have left the list half renewed

  std::size_t peak_size_ = 0;
  Workspace<D, T> workspace_;
  List<Pair> candidates_;
};

}  // namespace abut::detail
