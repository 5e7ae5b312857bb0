// Small inputs of the kinds that have broken other broad phases, with their right answers.
#include <cmath>
#include <limits>

#include "finder/suite.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

using Boxes = std::vector<Box<2>>;

Box<2> square(float low, float high) { return {{low, low}, {high, high}}; }

/// With every method, at the given cell size and at the one that it chooses.
template <class Shapes>
void expect_case(const Shapes& shapes, double cell_size, const Pairs& wanted) {
  expect_all_find(wanted, {.cell_size = cell_size}, shapes);
  expect_all_find(wanted, {}, shapes);
}

TEST(Cases, NegativeCells) {
  for (const float shift : {0.0F, 1024.0F})
    expect_case(Boxes{square(shift - 0.5F, shift - 0.25F), square(shift - 0.375F, shift + 0.125F),
                      square(shift - 1.25F, shift - 0.4375F)},
                1, {{0, 1}, {0, 2}});
}

TEST(Cases, HashCollisions) {
  const Box<3> cube{{-1.5, -1.5, -1.5}, {1.5, 1.5, 1.5}};
  expect_case(std::vector<Box<3>>{cube, cube, {{100, 100, 100}, {101, 101, 101}}}, 1, {{0, 1}});
}

TEST(Cases, Touching) {
  const Boxes boxes{square(0, 1), {{1, 0}, {2, 1}}, square(1, 2), {{std::nextafter(2.0F, 3.0F), 0}, {3, 1}}};
  expect_case(boxes, 1, {{0, 1}, {0, 2}, {1, 2}});
  expect_all_find({}, {.touching = false}, boxes);
}

TEST(Cases, RoundingAtACellEdge) {
  expect_case(std::vector<Box<2, double>>{{{1.65, 0}, {1.7, 0.05}}, {{1.7, 0}, {1.75, 0.05}}}, 0.1, {{0, 1}});
}

TEST(Cases, RoundingAtEveryCellEdgeOfALongRow) {
  std::vector<Box<2, double>> row;
  for (int i = -200; i < 200; ++i) row.push_back({{i * 0.1, 0}, {(i + 1) * 0.1, 0.1}});
  for (const double cell_size : {0.05, 0.1, 0.2, 0.3}) expect_case(row, cell_size, reference::pairs(row));
}

TEST(Cases, DoublesAreNotNarrowed) {
  const double next = std::nextafter(1.0, 2.0);
  expect_case(std::vector<Box<2, double>>{{{0, 0}, {1, 1}}, {{next, 0}, {2, 1}}, {{1, 1}, {1, 1}}}, 1,
              {{0, 2}});
}

TEST(Cases, SpheresThatTouchOnlyAfterRounding) {
  expect_case(std::vector<Sphere<2, double>>{{{0, 0}, 0.1}, {{0.4, 0}, 0.3}}, 1, {{0, 1}});
}

TEST(Cases, FarAway) {
  const Box<2> p{{1e10F, -1e10F}, {1e10F, -1e10F}}, r = square(1e30F, 1e30F);
  expect_case(Boxes{square(0, 1), p, p, r, r}, 1, {{1, 2}, {3, 4}});
}

TEST(Cases, InfiniteGround) {
  for (const float far : {std::numeric_limits<float>::infinity(), std::numeric_limits<float>::max()})
    expect_case(Boxes{{{-far, -far}, {far, 0}}, {{0, -0.5}, {1, 0.5}}, {{0, 2}, {1, 3}}}, 1, {{0, 1}});
}

TEST(Cases, AGiantInAGrid) {
  const Boxes boxes{square(0, 1e6), square(1, 2), square(5, 6)};
  EXPECT_LT(peak_bytes_in([&] { expect_case(boxes, 1, {{0, 1}, {0, 2}}); }), 1U << 20);
}

TEST(Cases, FlatBoxesOnASplit) {
  Boxes boxes{{{0, 32}, {64, 32}}, {{32, 0}, {32, 64}}, square(32, 32)};
  for (int x = 1; x <= 16; ++x) boxes.push_back({{static_cast<float>(x), 1}, {static_cast<float>(x), 1}});
  expect_case(boxes, 1, {{0, 1}, {0, 2}, {1, 2}});
}

TEST(Cases, DuplicatesOnASmallStack) {
  const Boxes boxes(2000, square(0, 1));
  on_small_stack(std::size_t{256} << 10, [&] {
    for_each_method({},
                    [&](Options options) { EXPECT_EQ(PairFinder<2>(options).find(boxes).size(), 1999000U); });
  });
}

TEST(Cases, MemoryStaysLevelWhileABoxFalls) {
  for_each_method({}, [](Options options) {
    PairFinder<2> finder(options);
    Boxes boxes{square(0, 1), square(0.5, 2), square(0, 1)};
    const auto fall = [&](int frames) {
      for (int frame = 0; frame < frames; ++frame) {
        boxes[2].min[1] -= 2, boxes[2].max[1] -= 2;
        finder.find(boxes);
      }
    };
    fall(100);
    EXPECT_EQ(allocations_in([&] { fall(5000); }), 0U);
  });
}

}  // namespace
}  // namespace abut::testing
