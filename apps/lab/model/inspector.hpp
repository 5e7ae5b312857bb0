// Finds out everything that the lab shows of one snapshot.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "lab/model/background.hpp"
#include "lab/model/pair_sample.hpp"
#include "lab/model/searcher.hpp"
#include "lab/model/snapshot.hpp"

namespace abut::lab {

inline constexpr std::size_t most_lines = 5'000;
/// Listing more candidates than this would hold up every frame.
inline constexpr std::uint64_t most_candidates_listed = 20'000'000;

/// What the user is looking at.
struct Focus {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  Rect view{{-infinity, -infinity}, {infinity, infinity}};
  std::optional<std::uint32_t> hovered{};
  bool lines = true;

  friend bool operator==(const Focus&, const Focus&) = default;
};

/// The timed search of a snapshot, and the structure that it built.
struct Search {
  Measurement measurement;
  std::vector<bool> overlapping;  ///< for each object
  PairSample overlaps{500'000};
  std::vector<Region> regions;
};

struct Hover {
  std::uint32_t object;
  std::vector<std::uint32_t> regions{};                    ///< indices of those that hold it
  std::optional<std::vector<std::uint32_t>> candidates{};  ///< nothing where they were too many to list
  std::size_t overlaps = 0;                                ///< among the candidates
};

struct Frame {
  std::shared_ptr<const Snapshot> snapshot;
  Settings settings{};
  std::shared_ptr<const Search> search{};  ///< null while it is under way, or if it was refused
  bool refused = false;

  std::vector<Pair> lines{};  ///< candidates in view
  /// How many candidates `lines` stands for: more than its size where it is a sample, or where none was
  /// listed.
  std::uint64_t lines_wanted = 0;
  std::optional<Hover> hover{};
};

class Inspector {
public:
  /// The search is timed once for each snapshot and settings. Looking at it again, with another focus,
  /// gives the same figures: sweep and prune would make no swaps the second time.
  Frame inspect(const std::shared_ptr<const Snapshot>& snapshot, Settings settings, const Focus& focus,
                const Cancelled& cancelled);

private:
  void warm_up(const Cancelled& cancelled);
  void search_frame_before(const Cancelled& cancelled);
  std::shared_ptr<const Search> search(const Cancelled& cancelled);
  void list_candidates(Frame& frame, const Focus& focus, const Cancelled& cancelled);

  std::optional<Searcher> searcher_;
  double last_seconds_ = 0;  // of its last search
  std::shared_ptr<const Snapshot> current_, previous_;
  std::shared_ptr<const Search> search_;  // of current_
};

}  // namespace abut::lab
