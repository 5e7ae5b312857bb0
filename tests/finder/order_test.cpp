// The order of the pairs is the same on every platform, instruction set and thread count. It may change
// between releases: after a change that is meant to alter it, copy the new hashes from the failures into the
// table.
#include <algorithm>
#include <array>
#include <cstdint>
#include <ios>
#include <string>
#include <vector>

#include "finder/suite.hpp"
#include "scenes/random.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

struct PinnedOrder {
  Method method;
  std::uint32_t floats_2d, doubles_3d;
};

constexpr std::array<PinnedOrder, all_methods.size()> pinned_orders = {{
    {Method::automatic, 0xF129DFF3, 0x631843F6},
    {Method::brute_force, 0xC8EAD926, 0x4E1DF1B8},
    {Method::spatial_hash, 0xD670A4BB, 0x5E2D47C2},
    {Method::neighbor_grid, 0x6142CA2B, 0x56CA0972},
    {Method::sweep_and_prune, 0xEB93C3CF, 0xC2A33BBA},
    {Method::quadtree, 0x957C926B, 0x7F3005BE},
    {Method::kd_tree, 0x301E2ABF, 0x3B3F7636},
    {Method::bvh, 0x1E6BBA43, 0x793DD9AE},
}};

/// An even spread, a dense clump and a few giants. Every coordinate is a small
/// multiple of 1/16, so no rounding and no maths library has a say in them.
template <std::size_t D, class T>
struct ExactScene {
  std::vector<Box<D, T>> boxes, moved;
  std::vector<Sphere<D, T>> spheres;

  explicit ExactScene(std::size_t count) {
    scenes::Random random(1);
    const auto sixteenths = [&](std::size_t below) { return static_cast<T>(random.below(below)) / 16; };
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t extent = (D == 2 ? 4096 : 1024) / (i % 8 == 0 ? 8 : 1),
                        size = i % 500 == 1 ? 512 : 32;
      Box<D, T>& box = boxes.emplace_back();
      Box<D, T>& next = moved.emplace_back();
      for (std::size_t d = 0; d < D; ++d) {
        box.min[d] = sixteenths(extent) - 8;
        box.max[d] = box.min[d] + sixteenths(size);
        const T step = sixteenths(2);
        next.min[d] = box.min[d] + step;
        next.max[d] = box.max[d] + step;
      }
      spheres.push_back({box.min, sixteenths(size / 2)});
    }
  }

  /// FNV-1a over the indices that one finder gives in a series of searches.
  [[nodiscard]] std::uint32_t hash(const Options& options) const {
    std::uint32_t hash = 0x811C9DC5;
    const auto add = [&](std::span<const Pair> pairs) {
      EXPECT_FALSE(pairs.empty());
      for (const Pair pair : pairs) hash = (((hash ^ pair.a) * 0x01000193) ^ pair.b) * 0x01000193;
    };
    const std::size_t few = boxes.size() / 6, many = boxes.size() - few;
    PairFinder<D, T> finder(options);
    add(finder.find(boxes));
    add(finder.find(moved));  // some methods carry on from the last search
    add(finder.find(spheres));
    add(finder.find(std::span(boxes).first(many), std::span(boxes).last(few)));
    add(finder.find(std::span(spheres).first(few), std::span(spheres).last(many)));
    add(finder.find(std::span(boxes).first(200), std::span(spheres).first(100)));
    return hash;
  }
};

class Order : public ::testing::TestWithParam<PinnedOrder> {
protected:
  void expect_pinned(Executor* executor) const {
    const Options options{.method = GetParam().method, .executor = executor};
    const std::uint32_t floats_2d = flat_.hash(options), doubles_3d = solid_.hash(options);
    EXPECT_TRUE(floats_2d == GetParam().floats_2d && doubles_3d == GetParam().doubles_3d)
        << "the hashes of " << name(options.method) << " are now " << std::hex << std::uppercase << "0x"
        << floats_2d << ", 0x" << doubles_3d;
  }

private:
  /// Enough for two threads.
  std::size_t count_ = GetParam().method == Method::brute_force ? 2000 : 8400;
  ExactScene<2, float> flat_{count_};
  ExactScene<3, double> solid_{count_};
};

TEST_P(Order, IsPinnedOnEveryInstructionSet) {
  on_every_simd_target([&] { expect_pinned(nullptr); });
}

TEST_P(Order, IsPinnedOnThreads) {
  ThreadExecutor executor(3);
  expect_pinned(&executor);
}

INSTANTIATE_TEST_SUITE_P(, Order, ::testing::ValuesIn(pinned_orders), [](const auto& test) {
  std::string label(name(test.param.method));
  std::ranges::replace(label, '-', '_');
  return label;
});

}  // namespace
}  // namespace abut::testing
