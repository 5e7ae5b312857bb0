// The model test has loaded worlds go on as copies do. These are about the bytes.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <string>

#include "scenes/random.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"
#include "world/helpers.hpp"
#include "world/saved_bytes.hpp"

namespace abut {
namespace {

using namespace testing;

/// Has something in every part of the format. The files in tests/world/saved came from it, so it must not
/// change.
template <std::size_t D, class T>
World<D, T> a_bit_of_everything(const Options& options) {
  World<D, T> world(options);
  const auto box_at = [](T x) {
    Box<D, T> box{{x}, {}};
    box.max.fill(1);
    box.max[0] = x + T{1.5};
    return box;
  };
  std::vector<Id> ids;
  for (std::uint32_t i = 0; i < 12; ++i) {
    const auto x = static_cast<T>(i);
    ids.push_back(i % 4 == 3 ? world.add(Sphere<D, T>{{x}, 1}, {}, 100 + i)
                             : world.add(box_at(x), {1 + i % 3, ~0ULL, i < 2 ? 7U : 0U}, 100 + i));
  }
  world.step();
  for (const std::size_t i : {9U, 2U, 11U}) world.remove(ids[i]);
  world.set_filter(ids[5], {8, 1});
  world.move(ids[0], box_at(7));
  world.step();

  world.set_user(ids[6], 66);
  world.remove(ids[7]);
  world.remove(ids[6]);
  world.remove(world.add(box_at(20)));
  world.add(Sphere<D, T>{{4}, 2}, {}, 200);
  world.set_filter(ids[4], {16});
  world.move(ids[1], box_at(3));
  return world;
}

World<2> flat_sample() { return a_bit_of_everything<2, float>({}); }
World<3, double> deep_sample() {
  return a_bit_of_everything<3, double>({.touching = false, .margin = 0.125});
}

Bytes stored(const std::string& name) {
  std::ifstream file(ABUT_SOURCE_DIR "/tests/world/saved/" + name, std::ios::binary);
  const std::string text{std::istreambuf_iterator<char>(file), {}};
  const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

std::string refusal_of(const Bytes& bytes) {
  World<2> world = flat_sample();
  try {
    world.load(bytes);
  } catch (const Error& error) {
    EXPECT_EQ(world.save(), flat_sample().save());
    return error.what();
  }
  return "it loaded";
}

template <std::size_t D, class T>
void expect_the_same_future(World<D, T> loaded, World<D, T> original) {
  for (int frame = 0; frame < 8; ++frame) {
    EXPECT_EQ(listed(loaded.pairs()), listed(original.pairs()));
    EXPECT_EQ(listed(loaded.began()), listed(original.began()));
    EXPECT_EQ(listed(loaded.ended()), listed(original.ended()));
    EXPECT_EQ(listed(loaded.ended(2, 1)), listed(original.ended(2, 1)));
    EXPECT_EQ(loaded.stats().changed, original.stats().changed);
    const Sphere<D, T> ball{{static_cast<T>(frame)}, 1};
    EXPECT_EQ(loaded.add(ball), original.add(ball));
    loaded.step();
    original.step();
  }
}

TEST(WorldSaving, FilesOfVersion1StillOpen) {
  World<2> flat;
  flat.load(stored("version1_2d_float.abut"));
  EXPECT_EQ(flat.size(), 8);
  expect_the_same_future(flat, flat_sample());
  World<3, double> deep;
  deep.load(stored("version1_3d_double.abut"));
  expect_the_same_future(deep, deep_sample());
}

TEST(WorldSaving, TheSameCallsGiveTheSameBytesEverywhere) {
  on_every_simd_target([] {
    EXPECT_EQ(flat_sample().save(), stored("version1_2d_float.abut"));
    EXPECT_EQ(deep_sample().save(), stored("version1_3d_double.abut"));
  });
  World<2> world = flat_sample();
  world.reserve(1000);
  (void)world.nearest({}, 3);
  EXPECT_EQ(world.save(), flat_sample().save());
  world.shrink_to_fit();
  EXPECT_EQ(world.save(), resealed(flat_sample().save()));
}

TEST(WorldSaving, TakesTheRuleAndKeepsTheExecutor) {
  ThreadExecutor executor(2);
  World<2> world({.margin = 5, .executor = &executor});
  world.add(square(0, 1));
  world.load(World<2>({.touching = false}).save());
  EXPECT_TRUE(world.empty());
  for (int i = 0; i < 40'000; ++i) world.add(square(static_cast<float>(i), static_cast<float>(i + 1)));
  world.step();
  EXPECT_TRUE(world.pairs().empty() && found_in(world, square(-1, 0)).empty());
  EXPECT_GT(executor.runs(), 0);

  World<2> all_near({.margin = inf});
  all_near.add(square(0, 1));
  EXPECT_TRUE((loads_and_works<2, float>(all_near.save())));
}

TEST(WorldSaving, SaysWhatIsWrong) {
  const Bytes good = flat_sample().save();
  const std::string size = std::to_string(good.size());
  EXPECT_EQ(refusal_of({}), "the saved world is cut short: it has only 0 bytes");
  EXPECT_EQ(refusal_of(Bytes(good.begin(), good.begin() + 99)),
            "the saved world is cut short: it has 99 of its " + size + " bytes");
  EXPECT_EQ(
      refusal_of(Bytes(99)),
      "these bytes are not a saved world, or their start is damaged: they do not begin with \"abutwrld\"");
  EXPECT_EQ(refusal_of(World<3>().save()),
            "the saved world has another dimension: it is a World<3, float>, and this is a World<2, float>");
  EXPECT_EQ(refusal_of(World<2, double>().save()),
            "the saved world has another scalar: it is a World<2, double>, and this is a World<2, float>");

  Bytes bytes = good;
  put_number(bytes, version_offset, 2, 4);
  EXPECT_EQ(
      refusal_of(resealed(bytes)),
      "the saved world is from a newer release: its format is version 2, and this release reads up to 1");
  bytes = good;
  bytes[50] ^= std::byte{1};
  EXPECT_EQ(refusal_of(bytes), "the saved world is damaged: its checksum does not match");
  bytes = good;
  put_number(bytes, 35, 1U << 30, 4);
  EXPECT_EQ(refusal_of(resealed(bytes)),
            "the saved world is damaged at byte 35: a list is longer than the bytes that are left");
  bytes = good;
  bytes.push_back(std::byte{'\n'});
  EXPECT_TRUE(refusal_of(bytes).starts_with("the saved world is damaged, or followed by other data"));
}

TEST(WorldSaving, RefusesEveryCutAndEveryFlippedBit) {
  const Bytes good = flat_sample().save();
  World<2> world;
  for (std::size_t i = 0; i < good.size(); ++i) {
    EXPECT_THROW(world.load(std::span(good).first(i)), Error);
    Bytes bytes = good;
    bytes[i] ^= std::byte{1} << i % 8;
    EXPECT_THROW(world.load(bytes), Error);
  }
}

TEST(WorldSaving, NoCountSizesAnAllocationBeyondTheBytes) {
  const Bytes good = flat_sample().save();
  for (std::size_t offset = body_offset; offset + 8 < good.size(); ++offset) {
    Bytes bytes = good;
    put_number(bytes, offset, offset % 2 == 0 ? 1'000'000 : 0x7FFFFFFF, 4);
    bytes = resealed(bytes);
    EXPECT_LT(peak_bytes_in([&] { refusal_of(bytes); }), 1'000'000) << offset;
  }
}

TEST(WorldSaving, LoadingMakesItsRoomOnce) {
  const auto allocations_for = [](std::size_t objects) {
    World<2> world;
    while (world.size() < objects) world.add(square(0, 1));
    const Bytes bytes = world.save();
    return allocations_in([&] { World<2>().load(bytes); });
  };
  EXPECT_EQ(allocations_for(4000), allocations_for(100));
}

template <std::size_t D, class T>
void fuzz(const Bytes& good, std::uint64_t seed) {
  scenes::Random random(seed);
  std::size_t loaded = 0;
  constexpr std::size_t tries = 2000;
  for (std::size_t i = 0; i < tries; ++i) {
    Bytes bytes = good;
    for (std::size_t edits = 1 + random.below(3); edits > 0; --edits) {
      const std::size_t offset = body_offset + random.below(bytes.size() - body_offset - 12);
      const auto place = bytes.begin() + static_cast<std::ptrdiff_t>(offset);
      const std::size_t kind = random.below(8);
      if (kind < 3) put_number(bytes, offset, random.below(14), 1);
      if (kind == 3) put_number(bytes, offset, ~0ULL - random.below(2), 4);
      if (kind == 4 || kind == 5) *place ^= std::byte{1} << random.below(8);
      if (kind == 6) std::swap_ranges(place, place + 4, place + 4);
      if (kind == 7) bytes.erase(place, place + 8);
    }
    loaded += loads_and_works<D, T>(resealed(bytes));
  }
  EXPECT_GT(loaded, tries / 10);
  EXPECT_LT(loaded, tries * 9 / 10);
}

TEST(WorldSaving, DamageWithTheRightChecksumIsRefusedOrHarmless) {
  fuzz<2, float>(flat_sample().save(), 1);
  fuzz<3, double>(deep_sample().save(), 2);
}

}  // namespace
}  // namespace abut
