#include "frames/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "harness/clock.hpp"
#include "report/table.hpp"

namespace abut::bench {
namespace {

// Fat boxes are outgrown in waves, so fewer frames than this might be all crest or all trough.
constexpr std::size_t fewest_frames = 10;

}  // namespace

void FrameTimes::keep_least(const FrameTimes& again) {
  for (std::size_t i = 0; i < seconds.size(); ++i) seconds[i] = std::min(seconds[i], again.seconds.at(i));
}

double FrameTimes::mean_ms() const {
  if (seconds.empty()) return unmeasured;
  return std::reduce(seconds.begin(), seconds.end()) * 1e3 / static_cast<double>(seconds.size());
}

double FrameTimes::slowest_ms() const {
  return seconds.empty() ? unmeasured : std::ranges::max(seconds) * 1e3;
}

template <std::size_t D>
FrameTimes Replay<D>::run(const EngineSetting<D>& setting, std::size_t frames, double patience) {
  const auto engine = setting.make(script_);
  const auto advance = script_.advance;  // a copy, which leaves the script at its start
  Frame<D> frame;
  FrameTimes times;
  double spent = 0;
  for (std::size_t i = 0; i < warm_up_ + frames; ++i) {
    if (spent > patience && times.seconds.size() >= fewest_frames) break;
    advance(frame);
    const double seconds = seconds_in(Clock::thread, [&] { engine->play(frame); });
    check(i, setting.name, engine->outcome());
    if (i < warm_up_) continue;
    times.seconds.push_back(seconds);
    spent += seconds;
  }
  return times;
}

template <std::size_t D>
void Replay<D>::check(std::size_t frame, const std::string& engine, Outcome outcome) {
  referee_.check(frame, engine, outcome.pairs);
  if (frame == found_.size())
    found_.push_back(std::move(outcome.found));
  else if (!std::ranges::equal(found_[frame], outcome.found, same_distance))
    throw std::runtime_error(fmt::format("{}, frame {}: the queries of {} differ from the first run's",
                                         case_name_, frame, engine));
}

template class Replay<2>;
template class Replay<3>;

}  // namespace abut::bench
