// Two sets, groups, periodic space and motion, in every combination, through find, count and stream.
#include <algorithm>
#include <optional>
#include <tuple>

#include "finder/cells.hpp"
#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

template <class Space>
class Combined : public ::testing::Test {};
using TwoSpaces = ::testing::Types<Space<2, float>, Space<3, double>>;
TYPED_TEST_SUITE(Combined, TwoSpaces, SpaceNames);

/// Any kind of result. Those that lack a shift, a time or a normal have zeros.
struct Meeting {
  double t = 0;
  std::uint32_t a = 0, b = 0;
  std::array<std::int32_t, 3> shift{};
  std::array<double, 3> normal{};

  friend auto operator<=>(const Meeting&, const Meeting&) = default;
};
using Meetings = std::vector<Meeting>;

template <class Result>
void append_meetings(std::span<const Result> results, Meetings& all) {
  for (const Result& result : results) {
    Meeting& meeting = all.emplace_back(Meeting{.a = result.a, .b = result.b});
    if constexpr (requires { result.shift; }) std::ranges::copy(result.shift, meeting.shift.begin());
    if constexpr (requires { result.t; }) {
      meeting.t = result.t;
      std::ranges::copy(result.normal, meeting.normal.begin());
    }
  }
}

template <class Shape>
struct Crowd {
  std::vector<Shape> shapes;
  std::vector<std::uint32_t> labels{};
  std::vector<detail::DeltaOf<Shape>> deltas{};
};

template <class Shape>
Crowd<Shape> crowd_of(std::vector<Shape> shapes, scenes::Random& random) {
  Crowd<Shape> crowd{std::move(shapes)};
  for (std::size_t i = 0; i < crowd.shapes.size(); ++i) {
    crowd.labels.push_back(random.below(8) == 0 ? no_group
                                                : 1000 * static_cast<std::uint32_t>(random.below(2)));
    for (auto& x : crowd.deltas.emplace_back()) x = random.below(4) == 0 ? 0 : random.between(-1, 1);
  }
  return crowd;
}

struct Question {
  Options options;
  bool two_sets, grouped, moving;
};

/// Whether `a` meets `b` once that is moved by `offset`, and if so when.
template <class A, class B, std::size_t D, class T>
std::optional<Meeting> meeting_of(const A& a, const std::array<T, D>& a_delta, const B& b,
                                  const std::array<T, D>& b_delta, const std::array<double, D>& offset,
                                  const Question& question) {
  const Options bare{.touching = question.options.touching};
  if (!question.moving)
    return overlap_when_moved(a, b, offset, question.options) ? std::optional(Meeting()) : std::nullopt;

  std::array<std::array<double, D>, 2> deltas;
  std::ranges::copy(a_delta, deltas[0].begin());
  std::ranges::copy(b_delta, deltas[1].begin());
  const auto hit = impact(image_of(a, {}, question.options), deltas[0], image_of(b, offset, question.options),
                          deltas[1], bare);
  if (!hit) return std::nullopt;
  Meeting meeting{static_cast<T>(hit->t)};
  for (std::size_t d = 0; d < D; ++d) meeting.normal[d] = static_cast<T>(hit->normal[d]);
  return meeting;
}

template <class A, class B, std::size_t D>
Meetings meetings_by_loop(const Crowd<A>& first, const Crowd<B>& second,
                          const std::vector<Translation<D>>& moves, const Question& question) {
  Meetings all;
  for (std::uint32_t a = 0; a < first.shapes.size(); ++a) {
    for (std::uint32_t b = question.two_sets ? 0 : a; b < second.shapes.size(); ++b) {
      if (question.grouped && (first.labels[a] != second.labels[b] || first.labels[a] == no_group)) continue;
      for (const Translation<D>& move : moves) {
        if (!question.two_sets && a == b && !move.forward()) continue;
        auto meeting = meeting_of(first.shapes[a], first.deltas[a], second.shapes[b], second.deltas[b],
                                  move.offset, question);
        if (!meeting) continue;
        meeting->a = a;
        meeting->b = b;
        std::ranges::copy(move.shift, meeting->shift.begin());
        all.push_back(*meeting);
      }
    }
  }
  std::ranges::sort(all);
  return all;
}

/// Returns what `find` gives, in its order, and checks `count` and `stream` against it.
Meetings ask_every_way(auto& finder, bool is_ordered, const auto&... arguments) {
  Meetings found, streamed;
  append_meetings(finder.find(arguments...), found);
  EXPECT_EQ(finder.stats().pairs, found.size());
  EXPECT_EQ(finder.count(arguments...), found.size());
  finder.stream(arguments..., [&](auto batch) { append_meetings(batch, streamed); });
  if (!is_ordered) std::ranges::sort(streamed);
  EXPECT_TRUE(streamed == found);
  return found;
}

/// `second` is either `first` again, or comes with `more`, which is its shapes.
template <class Space, class A, class B>
std::size_t check_combinations(const Crowd<A>& first, const Crowd<B>& second,
                               const PeriodicCell<Space::dimensions>& cell, std::int32_t most_shifts,
                               const Options& options, const auto&... more) {
  constexpr bool two_sets = sizeof...(more) == 1;
  const Groups groups = two_sets ? Groups{first.labels, second.labels} : Groups{first.labels};
  const auto motion = two_sets ? Motion{first.deltas, second.deltas} : Motion{first.deltas};
  typename Space::Finder finder(options);
  std::size_t met = 0;
  const auto check = [&](bool grouped, bool periodic, bool moving, const auto&... arguments) {
    Meetings found = ask_every_way(finder, options.sorted || !moving, first.shapes, arguments..., more...);
    if (!options.sorted && !moving) std::ranges::sort(found);
    const Meetings wanted = meetings_by_loop(first, second, translations(cell, periodic ? most_shifts : 0),
                                             {options, two_sets, grouped, moving});
    EXPECT_TRUE(found == wanted) << found.size() << " against " << wanted.size() << " with groups " << grouped
                                 << ", cell " << periodic << ", motion " << moving;
    met += wanted.size();
  };
  check(false, false, false);
  check(true, false, false, groups);
  check(false, true, false, cell);
  check(false, false, true, motion);
  check(true, true, false, cell, groups);
  check(true, false, true, groups, motion);
  check(false, true, true, motion, cell);
  check(true, true, true, groups, cell, motion);
  return met;
}

TYPED_TEST(Combined, EveryCombinationEqualsAPlainLoop) {
  constexpr std::size_t D = TypeParam::dimensions;
  constexpr std::size_t count = 8;  // they lie within about 3 of the origin
  Inputs<TypeParam> inputs(1);
  scenes::Random random(2);
  std::size_t met = 0;
  for (std::size_t round = 0; round < (D == 2 ? 24 : 6); ++round) {
    SCOPED_TRACE(round);
    const double side = std::array{8.0, 3.0, D == 2 ? 1.0 : 4.0}[round % 3];
    const PeriodicCell<D> cell = random_cell<D>(side, random);
    const auto most_shifts = static_cast<std::int32_t>((D == 2 ? 13 : 9) / side) + 1;
    const Kind kind = round % 4 == 3 ? Kind::lattice : Kind::scattered;
    const auto boxes = crowd_of(inputs.boxes(count, kind), random);
    const auto spheres = crowd_of(inputs.spheres(count, kind), random);
    const Options options{.method = all_methods[round % all_methods.size()],
                          .touching = random.below(2) == 0,
                          .margin = round % 5 == 2 ? 0.125 : 0,
                          .sorted = round % 2 == 0};
    met += check_combinations<TypeParam>(boxes, boxes, cell, most_shifts, options);
    met += check_combinations<TypeParam>(spheres, spheres, cell, most_shifts, options);
    met += check_combinations<TypeParam>(spheres, boxes, cell, most_shifts, options, boxes.shapes);
  }
  EXPECT_GT(met, 1000U);
}

TEST(CombinedSearch, KeepsItsOrderOnAnyThreadsAndInstructionSet) {
  scenes::Random random(3);
  const auto crowd = crowd_of(Inputs<Space<2, float>>(4).spheres(34'000), random);
  const PeriodicCell<2> cell = cubic_cell<2>(200);
  const Groups groups{crowd.labels};
  const Motion motion{crowd.deltas};
  const auto ask = [&](const Options& options) {
    PairFinder<2> finder(options);
    return std::tuple(ask_every_way(finder, true, crowd.shapes, groups, cell),
                      ask_every_way(finder, false, crowd.shapes, groups, motion),
                      ask_every_way(finder, false, crowd.shapes, cell, motion).size());
  };
  const auto alone = ask({});
  EXPECT_FALSE(std::get<0>(alone).empty());
  ThreadExecutor executor(3);
  EXPECT_TRUE(ask({.executor = &executor}) == alone);
  EXPECT_GT(executor.runs(), 0U);
  on_every_simd_target([&] {
    Meetings found;
    append_meetings(PairFinder<2>().find(crowd.shapes, groups, cell), found);
    EXPECT_TRUE(found == std::get<0>(alone));
  });
}

TEST(CombinedSearch, CountsAndStreamsWithNoListOfPairs) {
  const std::vector<Box<2>> heap(1100, {{-1, -1}, {1, 1}});  // on a corner of the cell
  const std::vector<std::array<float, 2>> deltas(heap.size(), {1, 0});
  constexpr std::uint64_t pairs = 1100 * 1099 / 2;
  const auto check = [&](const auto&... arguments) {
    const std::size_t bytes = peak_bytes_in([&] {
      PairFinder<2> finder;
      EXPECT_EQ(finder.count(heap, arguments...), pairs);
      std::uint64_t streamed = 0;
      finder.stream(heap, arguments..., [&](auto batch) { streamed += batch.size(); });
      EXPECT_EQ(streamed, pairs);
      std::size_t batches = 0;
      finder.stream(heap, arguments..., [&](auto /*batch*/) { return ++batches == 0; });
      EXPECT_EQ(batches, 1U);
    });
    EXPECT_LT(bytes, pairs * sizeof(Pair) / 2);
  };
  check(cubic_cell<2>(10));
  check(Motion{deltas});
  check(cubic_cell<2>(10), Motion{deltas});
}

TEST(CombinedSearch, NeverTestsPointsOnOneSpotUnlessTouchingCounts) {
  constexpr std::size_t count = 20'000;
  const auto check = [](auto shapes, const auto& around) {
    shapes.back() = around;
    const std::vector<std::array<float, 2>> still(count), drifting(count, {1, 0.5});
    PairFinder<2> finder({.touching = false});
    const auto expect_linear = [&](const auto&... arguments) {
      EXPECT_EQ(finder.find(shapes, arguments...).size(), count - 1);
      EXPECT_LT(finder.stats().tests, 100 * count);
    };
    expect_linear(cubic_cell<2>(10));
    expect_linear(Motion{still});
    expect_linear(Motion{drifting});
    expect_linear(cubic_cell<2>(10), Motion{drifting});
  };
  for (const float x : {5.0F, 0.0F, 35.0F}) {  // within the cell, on its corner, and beyond it
    check(std::vector(count, Box<2>{{x, x}, {x, x}}), Box<2>{{x - 1, x - 1}, {x + 1, x + 1}});
    check(std::vector(count, Sphere<2>{{x, x}, 0}), Sphere<2>{{x, x}, 1});
  }
}

TEST(CombinedSearch, ChecksNoShapeOrDeltaThatIsInNoGroup) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<Sphere<2>> spheres = {{{0, 0}, 1}, {{nan, 0}, 1}, {{9, 0}, 1}};
  const std::vector<std::array<float, 2>> deltas = {{0, 0}, {0, nan}, {0, 0}};
  std::vector<std::uint32_t> labels = {4, no_group, 4};
  PairFinder<2> finder;
  const auto count = [&] { return finder.count(spheres, Groups{labels}, cubic_cell<2>(10), Motion{deltas}); };
  EXPECT_EQ(count(), 1U);
  labels[1] = 5;
  EXPECT_EQ(refusal_of(count), "sphere 1: center.x is NaN");
}

TEST(CombinedSearch, BlamesThePathOfAShapeThatCrossesTooManyCells) {
  const std::vector<Sphere<2>> spheres = {{{1, 1}, 1}, {{5, 5}, 1}, {{8, 8}, 1}};
  const std::vector<std::array<float, 2>> deltas = {{0, 0}, {1e12F, 0}, {0, 0}};
  EXPECT_EQ(
      refusal_of([&] { PairFinder<2>().find(spheres, cubic_cell<2>(10), Motion{deltas}); }),
      "the path of shape 1: it reaches so many cells from the other shapes that its shift would pass 2^30");
}

}  // namespace
}  // namespace abut::testing
