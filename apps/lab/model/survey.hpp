#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "lab/model/background.hpp"
#include "lab/model/lessons.hpp"
#include "lab/model/scene.hpp"
#include "lab/model/searcher.hpp"

namespace abut::lab {

/// Every method on one number of objects.
struct Comparison {
  std::size_t count = 0;
  /// In the order of `lessons`. A method that was too slow has nothing.
  std::array<std::optional<Measurement>, lessons.size()> results{};
};

/// Sets the methods side by side, in the background: on the scene as it is, for the table, and
/// on copies with fewer objects, for the plots.
class Survey {
public:
  /// Collects a finished comparison and starts the next. It never blocks. `moment` is the scene as
  /// it is: the table is measured again only once that has changed.
  void update(const Scene& scene, const Moment& moment, Settings settings, double speed);
  /// Drops every result, since the scene or a setting has changed.
  void forget();
  /// Whether the table and plots have all that they need for `count` objects.
  [[nodiscard]] bool complete(std::size_t count) const { return !next_missing(count); }
  void wait() const { job_.wait(); }

  /// By number of objects. It may go beyond the scene's present number.
  [[nodiscard]] const std::map<std::size_t, Comparison>& curves() const { return curves_; }
  /// The last comparison of the whole scene. It outlasts a change, so that the table does not blink.
  [[nodiscard]] const std::optional<Comparison>& latest() const { return latest_; }
  /// Whether `latest` is of this many objects, and nothing has been forgotten since.
  [[nodiscard]] bool is_current(std::size_t count) const {
    return curves_.contains(count) && latest_ && latest_->count == count;
  }

private:
  [[nodiscard]] std::optional<std::size_t> next_missing(std::size_t count) const;
  void start(const Scene& scene, std::size_t count, Settings settings, double speed);

  std::map<std::size_t, Comparison> curves_;
  std::optional<Comparison> latest_;
  std::size_t job_count_ = 0;
  bool job_is_whole_ = false;
  Moment surveyed_;
  double rest_until_ = 0;  // in seconds since the last job started
  Background<Comparison> job_;
};

}  // namespace abut::lab
