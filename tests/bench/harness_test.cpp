// The benchmark's own machinery. The laps here report made-up times, so no test reads a clock.
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "contestants/finder.hpp"
#include "harness/player.hpp"
#include "report/report.hpp"

namespace abut::bench {
namespace {

Answer answer_of(const std::vector<Pair>& pairs) { return Answer::of(pairs); }

Entrant steady(double seconds) {
  return {"steady", [seconds] { return Lap{1, seconds}; }};
}

TEST(BenchAnswer, IgnoresOrderButNotPartners) {
  EXPECT_EQ(answer_of({{0, 1}, {2, 3}}), answer_of({{3, 2}, {1, 0}}));
  EXPECT_NE(answer_of({{0, 2}, {1, 3}}), answer_of({{0, 3}, {1, 2}}));
  EXPECT_NE(answer_of({{0, 1}}), answer_of({{0, 1}, {0, 1}}));
}

TEST(BenchReferee, CatchesAContestantThatFindsOtherPairs) {
  const auto scene = scenes::make<2>("game", 100);
  Referee referee("game");
  race({enter("auto", make_finder<2>(), scene, referee, {}),
        enter("bvh", make_finder<2>({.method = Method::bvh}), scene, referee, {})});
  EXPECT_EQ(referee.first_count(), 85U);
  EXPECT_THROW(enter("grown", make_finder<2>({.margin = 4}), scene, referee, {}), std::runtime_error);
}

TEST(BenchRace, EntrantsTakeTurnsAndGetAllTheirFrames) {
  std::string order;
  const auto named = [&](char letter) {
    const auto run_lap = [&order, letter] {
      order += letter;
      return Lap{1, static_cast<double>(order.size())};
    };
    return Entrant{{letter}, run_lap, 8};
  };
  const std::vector<Timing> timings = race({named('a'), named('b')});
  EXPECT_EQ(order, "aabbaabbaabbaabb");
  EXPECT_EQ(timings[0].mean(), 7.5);
  EXPECT_EQ(timings[0].slowest, 14);
}

TEST(BenchRace, ASlowEntrantStopsAtItsPatienceButGetsOneFrame) {
  std::vector entrants = {steady(1), steady(100)};
  for (Entrant& entrant : entrants) entrant.patience = 4.5;
  const std::vector<Timing> timings = race(entrants);
  EXPECT_EQ(timings[0].frames, 5U);
  EXPECT_EQ(timings[1].frames, 1U);
}

TEST(BenchRace, ASettingStopsOnceOutrunInItsOwnContest) {
  std::vector entrants = {steady(1), steady(2), steady(2)};
  entrants[0].contest = entrants[1].contest = "one peer";
  entrants[2].contest = "another";
  const std::vector<Timing> timings = race(entrants);
  EXPECT_EQ(timings[0].frames, 20U);
  EXPECT_EQ(timings[1].frames, 5U);
  EXPECT_EQ(timings[2].frames, 20U);
}

TEST(BenchReport, TablesRoundForPeopleAndNotForCsv) {
  const Table table{{"case", "pairs", "lead", "ms"},
                    {{"a, b", Entry::count(1234567), Entry::ratio(12.345), unmeasured}}};
  EXPECT_EQ(table.markdown(),
            "| case |     pairs |  lead | ms |\n"
            "|------|----------:|------:|---:|\n"
            "| a, b | 1,234,567 | 12.3x |  - |\n");
  EXPECT_EQ(table.csv(), "case,pairs,lead,ms\n\"a, b\",1234567,12.345,\n");
}

TEST(BenchReport, UnmeasuredFiguresAreLeftOut) {
  Summary summary;
  summary.add("none", unmeasured);
  summary.add("two", 2);
  summary.add("eight", 8);
  EXPECT_DOUBLE_EQ(summary.geometric_mean(), 4);
  EXPECT_EQ(summary.lowest().name, "two");

  Table table{{"none", "some"}, {{unmeasured, unmeasured}, {unmeasured, 1.0}}};
  table.drop_unmeasured();
  EXPECT_EQ(table.csv(), "some\n\n1\n");
}

}  // namespace
}  // namespace abut::bench
