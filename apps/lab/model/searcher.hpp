#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include <abut/pair_finder.hpp>

#include "lab/model/snapshot.hpp"

namespace abut::lab {

/// Brute force is not run on more objects than this: it could go for minutes without a chance to stop it.
inline constexpr std::size_t brute_force_limit = 200'000;

constexpr std::uint64_t all_pairs(std::uint64_t count) { return count * (count - 1) / 2; }

struct Settings {
  Method method = Method::brute_force;
  double cell_size = 0;  ///< 0 lets the grids choose

  friend bool operator==(const Settings&, const Settings&) = default;
};

struct Measurement {
  Stats stats;
  double seconds = 0;
};

/// A cell, node or band.
struct Region {
  Solid box;
  int depth = 0;
  std::uint32_t load = 0;  ///< the objects filed under a grid's cell
};

/// One method of the library, on shapes of any kind.
class Searcher {
public:
  /// Takes a batch of pairs, and returns whether to go on.
  using Sink = std::function<bool(std::span<const Pair>)>;

  explicit Searcher(Settings settings);

  [[nodiscard]] Settings settings() const { return settings_; }
  [[nodiscard]] bool refuses(std::size_t count) const;

  /// Passes on the overlapping pairs and times the search, less the time spent in the sink. The pairs are
  /// streamed because a scene may have billions. Gives nothing if the sink stops it.
  std::optional<Measurement> measure(const Shapes& shapes, const Sink& sink);
  void candidates(const Shapes& shapes, const Sink& sink);
  /// What the last search, which was of `shapes`, built: outermost first, and without loads.
  [[nodiscard]] std::vector<Region> regions(const Shapes& shapes) const;

private:
  template <std::size_t D>
  using Finder = PairFinder<D, double>;

  /// Calls `visit(finder, list)` with the list that `shapes` holds and the finder of its dimension.
  static auto with_finder(auto& finders, const Shapes& shapes, auto visit);

  Settings settings_;
  std::tuple<Finder<2>, Finder<3>> finders_;
};

}  // namespace abut::lab
