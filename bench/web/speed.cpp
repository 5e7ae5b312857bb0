// Times a search and a step. It is built both natively and for the web, so it uses nothing of the harness.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <vector>

#include <abut/abut.hpp>

#include "scenes/scenes.hpp"

namespace {

constexpr int runs = 5, warm_up_frames = 10, frames = 20;

/// The mean frame of the fastest run, in milliseconds. `start(scene)` returns what is done in each frame.
template <std::size_t D>
double time_frames(const char* name, std::size_t count, auto start) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run) {
    abut::scenes::Scene<D> scene = abut::scenes::make<D>(name, count);
    auto play = start(scene);
    std::chrono::duration<double, std::milli> total{};
    for (int frame = -warm_up_frames; frame < frames; ++frame) {
      scene.step();
      const Clock::time_point before = Clock::now();
      play();
      if (frame >= 0) total += Clock::now() - before;
    }
    best = std::min(best, total.count() / frames);
  }
  return best;
}

/// Prints a row each for find and step: what was timed, the last frame's pairs, and the time.
template <std::size_t D>
void measure(const char* name, std::size_t count) {
  std::size_t pairs = 0;
  const double find = time_frames<D>(name, count, [&](const auto& scene) {
    return [&, finder = abut::PairFinder<D>()]() mutable { pairs = finder.find(scene.boxes).size(); };
  });
  std::printf("find, %s-%zud-%zuk;%zu;%.3g\n", name, D, count / 1000, pairs, find);

  const double step = time_frames<D>(name, count, [&](const auto& scene) {
    abut::World<D> world;
    std::vector<abut::Id> ids(count);
    for (std::size_t i = 0; i < count; ++i) ids[i] = world.add(scene.boxes[i]);
    return [&, world, ids]() mutable {
      world.move(ids, scene.boxes);
      world.step();
      pairs = world.pairs().size();
    };
  });
  std::printf("step, %s-%zud-%zuk;%zu;%.3g\n", name, D, count / 1000, pairs, step);
}

}  // namespace

int main() {
  measure<2>("balls", 5000);
  measure<2>("uniform", 100'000);
  measure<3>("uniform", 100'000);
}
