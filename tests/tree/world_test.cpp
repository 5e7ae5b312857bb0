// What a World has in common with a Tree, under filters and after changes; and adding and removing in bulk.
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <thread>
#include <vector>

#include <abut/abut.hpp>

#include "support/allocations.hpp"
#include "support/machine.hpp"
#include "tree/checks.hpp"
#include "world/helpers.hpp"

namespace abut::testing {
namespace {

/// A world of boxes and spheres in four categories and three groups, and the model of it.
template <std::size_t D, class T>
class Town {
public:
  Town(std::size_t size, Kind kind, const Options& options = {})
      : world(options), model_(options), kind_(kind), size_(size), touching_(options.touching) {
    add(size);
  }

  /// Moves a share of the objects, and replaces as many.
  void change(double share) {
    const auto boxes = inputs_.boxes(size_, kind_);
    std::vector<Id> leaving;
    for (auto& [id, object] : model_.objects) {
      const double chance = random_.unit();
      if (chance < share) {
        const Box<D, T>& box = boxes[random_.below(boxes.size())];
        world.move(id, box);
        object.shape = box;
      } else if (chance > 1 - share) {
        leaving.push_back(id);
      }
    }
    world.remove(leaving);
    for (const Id id : leaving) model_.remove(id);
    add(leaving.size());
  }

  /// One of each kind, by turns.
  [[nodiscard]] QueryFilter filter(std::size_t turn) const {
    if (turn % 4 == 0) return {};
    if (turn % 4 == 1) return {.mask = 1 + turn / 4 % 7};
    if (turn % 4 == 2) return {.ignore = model_.objects.begin()->first, .ignore_group = 1};
    return {.mask = 14, .ignore_group = 2, .touching = !touching_};
  }

  void check(std::size_t turn) const {
    const QueryFilter chosen = filter(turn);
    using WorldChecks = Checks<D, T, World<D, T>, QueryFilter>;
    typename WorldChecks::Seen seen;
    for (const auto& [id, object] : model_.seen_by(chosen)) seen.emplace_back(object.user, object.shape);
    WorldChecks(world, seen, chosen.touching.value_or(touching_), chosen).check_all({5, kind_, size_});
  }

  World<D, T> world;

private:
  void add(std::size_t count) {
    auto boxes = inputs_.boxes(size_, kind_);
    auto spheres = inputs_.spheres(size_, kind_);
    for (std::size_t part = 0; part < 12; ++part) {
      const std::size_t first = count * part / 12, length = count * (part + 1) / 12 - first;
      const Filter chosen{.category = 1ULL << part % 4, .group = static_cast<std::uint32_t>(part % 3)};
      part < 7 ? add(std::span(boxes).subspan(first, length), chosen)
               : add(std::span(spheres).subspan(first, length), chosen);
    }
  }

  void add(auto shapes, const Filter& chosen) {
    std::vector<Id> ids(shapes.size());
    world.add(shapes, ids, chosen);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      world.set_user(ids[i], ids[i].bits);
      model_.objects[ids[i]] = {shapes[i], chosen, ids[i].bits};
    }
  }

  reference::Model<D, T> model_;
  Inputs<Space<D, T>> inputs_{11};
  scenes::Random random_{12};
  Kind kind_;
  std::size_t size_;
  bool touching_;
};

template <class S>
class WorldAnswers : public ::testing::Test {};
using TwoSpaces = ::testing::Types<Space<2, double>, Space<3, float>>;
TYPED_TEST_SUITE(WorldAnswers, TwoSpaces, SpaceNames);

TYPED_TEST(WorldAnswers, MatchPlainLoopsAsObjectsComeMoveAndGo) {
  for (const std::size_t size : {5, 90, 2500}) {
    Town<TypeParam::dimensions, typename TypeParam::Scalar> town(size, Kind::lattice,
                                                                 {.touching = size != 90});
    std::size_t turn = 0;
    for (const double share : {0.0, 0.002, 0.02, 0.5, 0.002, 0.0, 0.1, 0.02, 0.002}) {
      SCOPED_TRACE(std::to_string(size) + " objects, turn " + std::to_string(turn));
      town.change(share);
      if (turn % 3 == 1) town.world.step();
      if (turn % 5 == 2) town.world.prepare_queries();
      town.check(turn++);
    }
  }
}

TYPED_TEST(WorldAnswers, MatchPlainLoopsOnEveryKindOfCoordinateAndSimdTarget) {
  std::size_t turn = 0;
  on_every_simd_target([&] {
    for (const Kind kind : all_kinds) {
      SCOPED_TRACE(static_cast<int>(kind));
      // Queries ignore the margin.
      Town<TypeParam::dimensions, typename TypeParam::Scalar> town(300, kind,
                                                                   {.margin = turn % 3 == 0 ? 0.25 : 0});
      town.check(turn++);
      town.change(0.05);
      town.check(turn++);
    }
  });
}

TYPED_TEST(WorldAnswers, InABatchAreThoseOfALoop) {
  ThreadExecutor executor(3);
  // Few questions, and so many that they are put in order or go through the pair search.
  for (const auto& [size, count] : {std::pair(300, 0), {300, 7}, {300, 300}, {9000, 1100}}) {
    Town<TypeParam::dimensions, typename TypeParam::Scalar> town(size, Kind::lattice,
                                                                 {.executor = &executor});
    const Questions<TypeParam::dimensions, typename TypeParam::Scalar> questions(count, Kind::lattice, size);
    std::vector<QueryFilter> filters(count);
    for (std::size_t i = 0; i < filters.size(); ++i) {
      filters[i] = town.filter(i);
      filters[i].skip_leaving = i % 3 == 0;
    }
    check_batches(town.world, questions, filters);
    for (std::size_t turn = size > 1000 ? 3 : 0; turn < 4; ++turn) {
      town.change(0.01);
      check_batches(town.world, questions, town.filter(turn));
    }
  }
  check_batches(World<2>(), Questions<2, float>(300, Kind::lattice, 300), QueryFilter{});
}

TEST(WorldQueries, ABadBatchIsNamedAndWritesNoAnswer) {
  World<2> world;
  world.add(square(0, 1));
  const std::vector<World<2>::Vec> two{{-1, 0}, {4, 0}}, bad{{4, 0}, {nan, 0}};
  std::vector<std::optional<World<2>::Hit>> hits(2);
  EXPECT_EQ(expect_error(Error::Cause::not_a_number, "delta 1: x is NaN",
                         [&] { world.raycast_many(two, bad, hits); }),
            1U);
  EXPECT_THROW(world.raycast_many(two, two, hits, std::vector<QueryFilter>(3)), Error);
  EXPECT_THROW(world.raycast_many(two, two, hits, std::vector<QueryFilter>()), Error);
  EXPECT_FALSE(hits[0]);
}

TEST(WorldQueries, OncePreparedNeitherAllocateNorUseTheExecutor) {
  ThreadExecutor executor(3);
  Town<3, float> town(20'000, Kind::scattered, {.executor = &executor});
  const Questions<3, float> questions(20, Kind::scattered, town.world.size());
  const auto planes = questions.planes(2);
  const auto ask = [&] { return ask_without_lists<3, float>(town.world, questions, planes); };
  for (const double share : {0.0, 0.001, 0.3}) {
    town.change(share);
    town.world.prepare_queries();
    const std::size_t runs = executor.runs();
    std::size_t found = 0;
    EXPECT_EQ(allocations_in([&] { found = ask(); }), 0U);
    EXPECT_EQ(executor.runs(), runs);
    EXPECT_GT(found, 0U);
    if (!has_threads) continue;
    std::thread other([&] { EXPECT_EQ(ask(), found); });
    EXPECT_EQ(ask(), found);
    other.join();
  }
}

TEST(WorldBulk, AddsAndRemovesAsALoopDoes) {
  Inputs<Space<2, float>> inputs(13);
  scenes::Random random(14);
  World<2> in_bulk, in_loop;
  std::vector<Id> live;
  const auto add = [&](const auto& shapes, const Filter& filter) {
    std::vector<Id> ids(shapes.size());
    std::vector<std::uint64_t> users(filter.group == 0 ? shapes.size() : 0);
    std::iota(users.begin(), users.end(), 100);
    in_bulk.add(shapes, ids, filter, users);
    for (std::size_t i = 0; i < ids.size(); ++i)
      ASSERT_EQ(ids[i], in_loop.add(shapes[i], filter, users.empty() ? 0 : users[i]));
    live.insert(live.end(), ids.begin(), ids.end());
  };
  for (const std::size_t count : {0, 1, 2000, 30, 700, 3}) {
    add(inputs.boxes(count), {});
    add(inputs.spheres(count / 2), {.category = 2, .mask = 1, .group = 5});
    std::vector<Id> leaving;
    while (leaving.size() < count / 2) {
      std::swap(live[random.below(live.size())], live.back());
      leaving.push_back(live.back());
      live.pop_back();
    }
    in_bulk.remove(leaving);
    for (const Id id : leaving) in_loop.remove(id);
    EXPECT_EQ(found_in(in_bulk, square(-3, 3)), found_in(in_loop, square(-3, 3)));
    in_bulk.step();
    in_loop.step();
    EXPECT_EQ(all_lists(in_bulk), all_lists(in_loop));
    EXPECT_TRUE(in_bulk.save() == in_loop.save());
  }
}

TEST(WorldBulk, BadInputChangesNothing) {
  World<2> world;
  std::vector<Id> ids = add_all<2>(world, {square(0, 1), square(1, 2), square(2, 3)}), added(2);
  world.remove(ids[2]);
  const auto before = world.save();
  const auto index_of_error = [](const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      return error.index();
    }
    ADD_FAILURE() << "no error";
    return Error::no_index;
  };

  const std::vector<Box<2>> good{square(0, 1), square(0, 2)}, bad{square(0, 1), square(1, 0)};
  EXPECT_EQ(index_of_error([&] { world.add(bad, added); }), 1U);
  EXPECT_THROW(world.add(good, ids), Error);
  EXPECT_THROW(world.add(good, added, {}, std::vector<std::uint64_t>(1)), Error);
  EXPECT_EQ(index_of_error([&] { world.remove(ids); }), 2U);
  EXPECT_EQ(index_of_error([&] { world.remove(std::vector{ids[0], ids[1], ids[0]}); }), 2U);
  EXPECT_TRUE(world.save() == before);
  EXPECT_EQ(found_in(world, square(0, 9)), std::vector({ids[0], ids[1]}));
}

TEST(WorldBulk, RunningOutOfMemoryChangesNothing) {
  const auto boxes = Inputs<Space<2, float>>(15).boxes(300);
  const auto spheres = Inputs<Space<2, float>>(16).spheres(900);
  std::vector<Id> added(spheres.size());
  for (const bool adds : {true, false}) {
    std::size_t nth = 0;
    for (bool failed = true; failed; ++nth) {
      World<2> world;
      const std::vector<Id> ids = add_all(world, boxes);
      world.step();
      const auto before = world.save();
      const auto found = found_in(world, square(-9, 9));
      failed = fails_at_allocation(nth, [&] { adds ? world.add(spheres, added) : world.remove(ids); });
      EXPECT_EQ(world.save() == before, failed);
      EXPECT_EQ(found_in(world, square(-9, 9)) == found, failed);
    }
    EXPECT_TRUE(!adds || nth > 1);
  }
}

}  // namespace
}  // namespace abut::testing
