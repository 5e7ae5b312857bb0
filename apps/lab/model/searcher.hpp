#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <abut/pair.hpp>
#include <abut/stats.hpp>

#include "lab/model/faults.hpp"
#include "lab/model/lessons.hpp"
#include "lab/model/snapshot.hpp"
#include "lab/model/trace.hpp"

namespace abut::lab {

/// Brute force is not run on more objects than this: it could go for minutes without a chance to stop it.
inline constexpr std::size_t brute_force_limit = 200'000;
/// In seconds. The table gives up on any search that takes longer, and the stage on a textbook method's.
inline constexpr double hopeless_search = 3;

constexpr std::uint64_t all_pairs(std::uint64_t count) { return count * (count - 1) / 2; }

struct Settings {
  Algorithm method = Algorithm::double_loop;
  double cell_size = 0;  ///< 0 lets the grids choose
  textbook::Bugs bugs{};

  friend bool operator==(const Settings&, const Settings&) = default;
};

struct Measurement {
  Stats stats;
  double seconds = 0;
  bool sorted_from_scratch = false;  ///< by a sweep that had no order to mend, or gave up mending it
  Faults faults{};                   ///< in a textbook method's pairs
  std::string mistake{};             ///< what stopped a textbook method, if it broke a rule

  [[nodiscard]] bool wrong() const { return faults.any() || !mistake.empty(); }
};

/// A cell, node or band.
struct Region {
  Solid box;
  int depth = 0;
  std::uint32_t load = 0;  ///< the objects filed under a grid's cell
};

/// One method, on shapes of any kind. Before each search, a method that remembers is shown the frame before,
/// or made to forget if there is none. So the same moment costs the same work, however often it is searched.
class Searcher {
public:
  /// Takes a batch of pairs, perhaps empty, and returns whether to go on.
  using Sink = std::function<bool(std::span<const Pair>)>;

  virtual ~Searcher() = default;

  /// Passes on the pairs found and times the search, less the time spent in the sink. Gives nothing if the
  /// sink stops it, or it is too large for the method.
  virtual std::optional<Measurement> measure(const Moment& moment, const Sink& sink) = 0;
  virtual void candidates(const Moment& moment, const Sink& sink) = 0;
  /// What the last search, which was of `moment`, built: outermost first.
  virtual std::vector<Region> regions(const Moment& moment) = 0;
  /// Null for a method of the library.
  virtual std::shared_ptr<const Trace> trace(const Moment& /*moment*/, const Sink& /*sink*/) {
    return nullptr;
  }
};

std::unique_ptr<Searcher> make_library_searcher(Settings settings);
/// `method` takes the place of the one that `settings` names.
std::unique_ptr<Searcher> make_textbook_searcher(Settings settings,
                                                 void (*method)(textbook::Search&, textbook::Show&));

inline std::unique_ptr<Searcher> make_searcher(Settings settings) {
  const Lesson& lesson = lesson_of(settings.method);
  return lesson.is_textbook() ? make_textbook_searcher(settings, lesson.function)
                              : make_library_searcher(settings);
}

}  // namespace abut::lab
