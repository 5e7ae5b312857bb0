// The machinery of the `frames` suite. No test depends on what a clock reads.
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <stdexcept>

#include "frames/replay.hpp"
#include "frames/scenarios.hpp"
#include "frames/world_engine.hpp"

namespace abut::bench {
namespace {

/// A World whose outcomes are spoiled by `spoil`.
EngineSetting<2> spoiled(void (*spoil)(Outcome&)) {
  struct Spoiled final : Engine<2> {
    Spoiled(const Script<2>& script, void (*how)(Outcome&)) : world(script), apply(how) {}

    void play(const Frame<2>& frame) override { world.play(frame); }

    [[nodiscard]] Outcome outcome() const override {
      Outcome result = world.outcome();
      apply(result);
      return result;
    }

    WorldEngine<2> world;
    void (*apply)(Outcome&);
  };
  return {"spoiled", [spoil](const Script<2>& script) { return std::make_unique<Spoiled>(script, spoil); }};
}

TEST(BenchFrames, AnInterruptionIsForgottenButASlowFrameIsNot) {
  FrameTimes times{{9, 1, 4}};
  times.keep_least({{1, 9, 4}});
  EXPECT_EQ(times.mean_ms(), 2000);
  EXPECT_EQ(times.slowest_ms(), 4000);
  EXPECT_TRUE(std::isnan(FrameTimes().slowest_ms()));
}

TEST(BenchFrames, EveryScenarioRepeatsAndItsEventsAddUp) {
  for (const Scenario<2>& scenario : scenarios<2>()) {
    SCOPED_TRACE(scenario.name);
    Script<2> script = scenario.write(400);
    script.advance = [advance = script.advance](Frame<2>& frame) {
      advance(frame);
      frame.reads_all_pairs = true;
    };
    Replay<2> replay("scenario", script, 5);
    for (int run = 0; run < 2; ++run)
      EXPECT_EQ(replay.run(WorldEngine<2>::setting(), 12).seconds.size(), 12U);
  }
}

TEST(BenchFrames, CatchesAnEngineWithOtherPairsOrHits) {
  const Script<2> script = scene_with_rays<2>("uniform", 100);
  Replay<2> replay("rays", script, 0);
  replay.run(WorldEngine<2>::setting(), 2);
  EXPECT_NO_THROW(replay.run(spoiled([](Outcome&) {}), 2));
  EXPECT_THROW(replay.run(spoiled([](Outcome& outcome) { outcome.pairs.add(0, 1); }), 2), std::runtime_error);
  EXPECT_THROW(replay.run(spoiled([](Outcome& outcome) { outcome.found[0] += 0.001; }), 2),
               std::runtime_error);
}

TEST(BenchFrames, ASlowEngineStopsEarlyButGetsTenFrames) {
  const Script<2> script = scene_with_rays<2>("uniform", 100);
  EXPECT_EQ(Replay<2>("rays", script, 3).run(WorldEngine<2>::setting(), 50, 0).seconds.size(), 10U);
}

}  // namespace
}  // namespace abut::bench
