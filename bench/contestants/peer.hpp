// What the other libraries' contestants have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "harness/contestant.hpp"

namespace abut::bench {

/// The exact test, for the libraries that report candidates.
template <std::size_t D>
bool meet(const Box<D>& a, const Box<D>& b) {
  unsigned apart = 0;  // no short circuit: near misses would make its branches unpredictable
  for (std::size_t d = 0; d < D; ++d) apart |= unsigned{a.min[d] > b.max[d]} | unsigned{b.min[d] > a.max[d]};
  return apart == 0;
}

template <std::size_t D>
class Peer : public Contestant<Box<D>> {
public:
  [[nodiscard]] Answer answer() const final { return Answer::of(pairs_); }

protected:
  std::vector<Pair> pairs_;
};

/// What a setting is timed for.
enum class Use {
  find,     ///< It starts afresh each frame. That is one way to take a step, too.
  step,     ///< It keeps its structure, and updates what moved.
  resting,  ///< It steps by indexing the resting boxes once, and is tried only where most boxes rest.
};

/// One way to use a peer. Each is raced, and the peer is credited with its fastest.
template <std::size_t D>
struct PeerSetting {
  std::string peer, setting;
  Use use;
  std::function<BoxContestant<D>()> make;
};

template <std::size_t D>
using PeerSettings = std::vector<PeerSetting<D>>;

}  // namespace abut::bench
