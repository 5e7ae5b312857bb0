// Objects, Ids, events and bad input, on worlds small enough to work out by hand; then large, awkward ones.
#include <gtest/gtest.h>

#include <limits>
#include <ranges>
#include <set>
#include <string>
#include <unordered_set>

#include <abut/abut.hpp>

#include "scenes/awkward.hpp"
#include "scenes/scenes.hpp"
#include "world/helpers.hpp"
#include "world/id_pool.hpp"

namespace abut {
namespace {

using namespace testing;
using Cause = Error::Cause;
using List = std::vector<Contact>;

static_assert(std::ranges::forward_range<Contacts> && std::ranges::sized_range<Contacts>);
static_assert(std::ranges::view<Contacts> && std::ranges::borrowed_range<Contacts>);
static_assert(std::is_nothrow_move_constructible_v<World<2>> && std::is_nothrow_move_assignable_v<World<2>>);

TEST(WorldEvents, ANotANumberIsRefusedThereAndThen) {
  World<2> world;
  const Id a = world.add(square(0, 2)), b = world.add(square(1, 3));
  world.step();
  expect_error(Cause::not_a_number, "box: min.x is NaN", [&] { world.move(a, square(nan, 2)); });
  world.step();
  EXPECT_EQ(listed(world.pairs()), (List{{a, b, 0, 0}}));
  EXPECT_TRUE(world.began().empty() && world.ended().empty());
}

TEST(WorldEvents, RemovalWhileIterating) {
  World<2> world;
  const Id a = world.add(square(0, 2)), b = world.add(square(1, 3)), c = world.add(square(2.5, 4));
  world.step();
  List seen;
  for (const Contact contact : world.began()) {
    seen.push_back(contact);
    if (contact.a == a) world.remove(a);
  }
  EXPECT_EQ(seen, (List{{a, b, 0, 0}, {b, c, 0, 0}}));
  world.step();
  for (const Contact contact : world.ended()) world.remove(contact.b);
  EXPECT_EQ(listed(world.ended()), (List{{a, b, 0, 0}}));
  world.step();
  EXPECT_EQ(listed(world.ended()), (List{{b, c, 0, 0}}));
}

TEST(WorldEvents, AReplacementIsANewObject) {
  World<2> world;
  const Id a = world.add(square(0, 2), {}, 10), b = world.add(square(1, 3), {}, 11);
  world.step();
  world.remove(b);
  const Id c = world.add(square(1, 3), {}, 12);
  world.step();
  const Id d = world.add(square(1, 1), {}, 13);
  EXPECT_EQ(d.index(), b.index());
  EXPECT_FALSE(world.contains(b));
  EXPECT_EQ(listed(world.ended()), (List{{a, b, 10, 11}}));
  EXPECT_EQ(listed(world.began()), (List{{a, c, 10, 12}}));
}

TEST(WorldEvents, AFilterChangeAtRest) {
  World<2> world;
  const Id a = world.add(square(0, 2), {1, 2}), b = world.add(square(1, 3), {4, 1});
  for (int i = 0; i < 100; ++i) world.add(square(10, 11), {8, 0});
  for (int i = 0; i < 10; ++i) world.step();
  EXPECT_TRUE(world.pairs().empty());
  world.set_filter(b, {2, 1});
  world.step();
  EXPECT_EQ(listed(world.began(2, 1)), (List{{b, a, 0, 0}}));
  world.set_filter(b, {4, 1});
  world.step();
  EXPECT_EQ(listed(world.ended()), (List{{a, b, 0, 0}}));
  EXPECT_EQ(listed(world.ended(2, 1)), (List{{b, a, 0, 0}})) << "it ends as what it began as";
}

TEST(WorldEvents, ListsOutlastAnyChange) {
  World<2> world;
  const Id a = world.add(square(0, 2), {1}, 10), b = world.add(square(1, 3), {2}, 11);
  world.step();
  const Contacts began = world.began(2, 1);
  world.set_user(b, 21);
  world.set_filter(a, {4});
  world.clear();
  for (int i = 0; i < 1000; ++i) world.add(square(5, 6), {1, 0});
  EXPECT_EQ(listed(began), (List{{b, a, 11, 10}}));
  EXPECT_EQ(began.begin()->a, began.front().a);
  world.step();
  EXPECT_EQ(listed(world.ended(1, 2)), (List{{a, b, 10, 21}}));
}

TEST(WorldEvents, ACopyHasTheSameFuture) {
  auto scene = scenes::make<2>("level", 2000);
  World<2> world;
  std::vector<Id> ids = add_all(world, scene.boxes);
  world.step();
  world.remove(ids.back());
  World<2> copy = world;
  for (std::size_t frame = 0; frame < 20; ++frame) {
    scene.step();
    EXPECT_TRUE(world.raycast({0, 0}, {50, 50})) << "only one of the two is queried";
    for (World<2>* each : {&world, &copy}) {
      each->move(std::span(ids).first(scene.moving), std::span(scene.boxes).first(scene.moving));
      each->remove(ids[1000 + frame]);
      each->step();
    }
    ASSERT_EQ(world.add(square(5, 9)), copy.add(square(5, 9)));
    ASSERT_EQ(all_lists(world), all_lists(copy));
  }
  EXPECT_EQ(found_in(world, square(0, 20)), found_in(copy, square(0, 20)));
}

TEST(WorldObjects, AMovedFromWorldIsEmptyAndKeepsItsOptions) {
  World<2> world({.touching = false});
  const Id id = world.add(square(0, 1));
  World<2> other = std::move(world);
  EXPECT_TRUE(other.contains(id));
  // NOLINTBEGIN(bugprone-use-after-move)
  world.step();
  EXPECT_TRUE(world.empty() && !world.contains(id) && world.pairs().empty());
  EXPECT_TRUE(found_in(world, square(0, 1)).empty() && world.nearest({}, 1).empty() &&
              !world.raycast({}, {1, 1}));
  other = world;
  // NOLINTEND(bugprone-use-after-move)
  other.add(square(0, 1)), other.add(square(1, 2));
  other.step();
  EXPECT_EQ(other.size(), 2);
  EXPECT_TRUE(other.pairs().empty());
}

TEST(WorldObjects, BoundsLeaveOutTheMargin) {
  World<2> world({.margin = 1});
  const Id id = world.add(square(0, 1));
  EXPECT_EQ(world.bounds(id), square(0, 1));
  world.move(std::array{id}, std::array{Sphere<2>{{3, 3}, 2}});
  EXPECT_EQ(world.bounds(id), square(1, 5));
}

TEST(WorldObjects, IdsAreNeverReissued) {
  World<2> world;
  std::unordered_set<Id> ids;
  for (int i = 0; i < 100; ++i) {
    const Id id = world.add(square(0, 1));
    EXPECT_TRUE(ids.insert(id).second && id.index() < 2);
    if (i % 3 == 0) world.step();
    world.clear();
    EXPECT_FALSE(world.contains(id) || world.contains({id.bits + 1}) || world.contains({id.bits + 2}));
  }
}

TEST(WorldObjects, ASlotRetiresWhenItsGenerationsRunOut) {
  detail::IdPool<std::uint8_t> pool;
  pool.grow(8);
  std::set<Id> ids;
  for (std::uint32_t i = 0; i < 1000; ++i) {
    const Id id = pool.issue();
    EXPECT_TRUE(id && ids.insert(id).second);
    EXPECT_EQ(id.index(), i / 128);
    pool.revoke(id.index());
    pool.release(id.index());
  }
  EXPECT_TRUE(std::ranges::none_of(ids, [&](Id id) { return pool.contains(id); }));
}

TEST(WorldErrors, StaleIds) {
  World<2> world;
  expect_error(Cause::stale_id, "id is null", [&] { world.remove({}); });
  const Id id = world.add(square(0, 1));
  world.remove(id);
  world.add(square(0, 1));
  const std::string text = "id (index 0) is stale: its object was removed, or it is from another World";
  expect_error(Cause::stale_id, text, [&] { world.remove(id); });
  expect_error(Cause::stale_id, text, [&] { world.move(id, square(0, 1)); });
  expect_error(Cause::stale_id, text, [&] { world.move(id, Sphere<2>{}); });
  expect_error(Cause::stale_id, text, [&] { world.set_filter(id, {}); });
  expect_error(Cause::stale_id, text, [&] { world.set_user(id, 1); });
  expect_error(Cause::stale_id, text, [&] { return world.bounds(id); });
  expect_error(Cause::stale_id, text, [&] { return world.filter(id); });
  expect_error(Cause::stale_id, text, [&] { return world.user(id); });
  EXPECT_TRUE(world.raycast({}, {1, 1}, {.ignore = id})) << "it does not hide its successor";
}

TEST(WorldErrors, ABatchMovesAllOrNone) {
  World<2> world;
  std::vector<Box<2>> boxes(100, square(0, 1));
  std::vector<Id> ids = add_all(world, boxes);
  boxes.assign(100, square(5, 6));
  boxes[70].max[1] = 4;
  const auto move = [&] { world.move(ids, boxes); };
  EXPECT_EQ(expect_error(Cause::inverted_box, "box 70 of the batch: min.y (5) is above max.y (4)", move), 70);
  ids[60] = {};
  EXPECT_EQ(expect_error(Cause::stale_id, "id 60 of the batch is null", move), 60);
  boxes.pop_back();
  expect_error(Cause::bad_argument, "move needs a shape for each id, but got 100 ids and 99 shapes", move);
  EXPECT_EQ(found_in(world, square(0, 1)).size(), 100);

  world.move(std::array{ids[0], ids[0]}, std::array{square(2, 3), square(7, 8)});
  EXPECT_EQ(world.bounds(ids[0]), square(7, 8));
}

TEST(WorldErrors, BadShapesAndOptions) {
  World<2> world;
  expect_error(Cause::negative_radius, "sphere: radius (-1) is negative",
               [&] { world.add(Sphere<2>{{}, -1}); });
  expect_error(Cause::not_a_number, "box: max.x is NaN", [&] { world.add(square(0, nan)); });
  EXPECT_TRUE(world.empty());
  const std::string why = " must be left at its default: a World chooses its own structures";
  expect_error(Cause::bad_option, "method (bvh)" + why, [] { return World<2>({.method = Method::bvh}); });
  expect_error(Cause::bad_option, "cell_size" + why, [] { return World<2>({.cell_size = 1}); });
  expect_error(Cause::bad_option, "margin (-1) must be zero or more",
               [] { return World<2>({.margin = -1}); });
}

/// `crowd` objects on one spot that may not pair with each other, and one that pairs with them all. Testing
/// them against each other would take the test many minutes.
void check_crowd(const std::function<Filter(std::uint32_t)>& filter_of) {
  constexpr std::uint32_t crowd = 100'000;
  World<2> world;
  std::vector<Id> ids(crowd);
  for (std::uint32_t i = 0; i < crowd; ++i) ids[i] = world.add(square(0, 1), filter_of(i));
  const Id target = world.add(square(0, 1), {~0ULL});
  world.step();
  EXPECT_EQ(world.began().size(), crowd);

  for (const std::uint32_t moving : {crowd / 10, crowd}) {
    world.move(std::span(ids).first(moving), std::vector(moving, square(0, moving == crowd ? 2 : 3)));
    world.step();
    EXPECT_TRUE(world.began().empty() && world.ended().empty());
  }
  for (std::uint32_t i = 0; i < crowd; ++i)
    ASSERT_EQ(world.raycast({-1, -1}, {2, 2}, {.mask = 1ULL << 63})->id, target);
}

TEST(WorldScale, BulletsOnOneSpot) {
  check_crowd([](std::uint32_t) { return Filter{2, 1}; });
}
TEST(WorldScale, AGroupOnOneSpot) {
  check_crowd([](std::uint32_t) { return Filter{.group = 7}; });
}
TEST(WorldScale, ThousandsOfFiltersOnOneSpot) {
  check_crowd([](std::uint32_t i) { return Filter{2, std::uint64_t{i} << 2 | 1, i % 5000}; });
}
TEST(WorldScale, FiltersThatOnlyAgreeWhenMerged) {
  check_crowd([](std::uint32_t i) { return i % 2 == 0 ? Filter{2, 4} : Filter{4, 8}; });
}

/// After each step the pairs are the finder's, and the events are the difference from the step before.
template <std::size_t D>
void check_against_finder(World<D>& world, const std::vector<Box<D>>& boxes, std::vector<Pair>& before) {
  const auto indices = [](const Contacts& contacts) {
    std::vector<Pair> pairs;
    for (const Contact contact : contacts) pairs.push_back({contact.a.index(), contact.b.index()});
    return pairs;
  };
  world.step();
  std::vector<Pair> now = find_pairs(boxes, {.sorted = true}), began, ended;
  std::ranges::set_difference(now, before, std::back_inserter(began));
  std::ranges::set_difference(before, now, std::back_inserter(ended));
  ASSERT_TRUE(indices(world.pairs()) == now && indices(world.began()) == began &&
              indices(world.ended()) == ended);
  before = std::move(now);
}

TEST(WorldScale, TheReferenceScenes) {
  for (const char* name : {"uniform", "mixed", "clusters", "pile", "slivers", "level"}) {
    SCOPED_TRACE(name);
    auto scene = scenes::make<3>(name, 3000);
    World<3> world;
    const std::vector<Id> ids = add_all(world, scene.boxes);
    std::vector<Pair> pairs;
    for (int frame = 0; frame < 8; ++frame, scene.step()) {
      world.move(ids, scene.boxes);
      check_against_finder(world, scene.boxes, pairs);
    }
  }
}

TEST(WorldScale, TheAwkwardLayouts) {
  for (const std::string_view name : scenes::awkward_names) {
    SCOPED_TRACE(name);
    std::vector<Box<2>> boxes = scenes::make_awkward<2>(name, 2000);
    World<2> world;
    const std::vector<Id> ids = add_all(world, boxes);
    std::vector<Pair> pairs;
    for (std::size_t frame = 0; frame < 8; ++frame) {
      check_against_finder(world, boxes, pairs);
      for (std::size_t i = frame; i + 50 < boxes.size(); i += 100) std::swap(boxes[i], boxes[i + 50]);
      world.move(ids, boxes);
    }
  }
}

}  // namespace
}  // namespace abut
