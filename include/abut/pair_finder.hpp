#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include <abut/detail/export.h>
#include <abut/detail/function_ref.hpp>
#include <abut/detail/shape_span.hpp>
#include <abut/groups.hpp>
#include <abut/impact.hpp>
#include <abut/options.hpp>
#include <abut/pair.hpp>
#include <abut/periodic.hpp>
#include <abut/shapes.hpp>
#include <abut/stats.hpp>

namespace abut {

namespace detail {
template <std::size_t D, class T>
class Finder;
}

/// Finds overlapping pairs, frame after frame. It keeps its memory, and whatever its method can reuse;
/// giving each shape the same index every frame affects speed only.
///
/// `shapes`, `first` and `second` are contiguous ranges of Box<D, T> or of Sphere<D, T>. A bad shape
/// throws Error before any pair is reported. One thread may use a finder at a time.
template <std::size_t D, class T = float>
class ABUT_API PairFinder {
  static_assert(D == 2 || D == 3, "abut works in two or three dimensions");
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "abut works on float or double");

public:
  using Deltas = std::span<const std::array<T, D>>;

  explicit PairFinder(const Options& options = {});
  /// A copy has the same options, and no memory of earlier searches.
  PairFinder(const PairFinder& other) : PairFinder(other.options_) {}
  PairFinder(PairFinder&& other) noexcept;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the copy is made first
  PairFinder& operator=(const PairFinder& other) { return *this = PairFinder(other); }
  PairFinder& operator=(PairFinder&& other) noexcept;
  ~PairFinder();

  /// The pairs within one set. The result is valid until the next search by this finder.
  std::span<const Pair> find(const detail::ShapesOf<D, T> auto& shapes) { return find_in({shapes}); }

  /// The pairs with one shape from each set.
  std::span<const Pair> find(const detail::ShapesOf<D, T> auto& first,
                             const detail::ShapesOf<D, T> auto& second) {
    return find_in({first, second, true});
  }

  /// The pairs among the caller's own objects. `to_shape` is a function or a pointer to a member.
  template <std::ranges::input_range Objects, class ToShape>
    requires detail::ShapeOf<detail::Projected<Objects, ToShape>, D, T>
  std::span<const Pair> find(Objects&& objects, ToShape to_shape) {
    auto& shapes = std::get<std::vector<detail::Projected<Objects, ToShape>>>(projected_);
    shapes.clear();
    if constexpr (std::ranges::sized_range<Objects>) shapes.reserve(std::ranges::size(objects));
    for (auto&& object : objects) shapes.push_back(std::invoke(to_shape, object));
    return find(shapes);
  }

  /// How many pairs `find` would give, without storing them.
  std::uint64_t count(const detail::ShapesOf<D, T> auto& shapes) { return count_in({shapes}); }
  std::uint64_t count(const detail::ShapesOf<D, T> auto& first, const detail::ShapesOf<D, T> auto& second) {
    return count_in({first, second, true});
  }

  /// Passes the pairs to `bool sink(std::span<const Pair>)` in batches, in find's order, on the calling
  /// thread. False stops the search. Unless `sorted` is set, memory does not grow with the pairs.
  /// The sink must not change the shapes, and gets an Error if it searches with this finder. If it
  /// assigns to this finder, moves from it or destroys it, `stream` throws Error when the sink returns.
  void stream(const detail::ShapesOf<D, T> auto& shapes, auto&& sink) {
    stream_in({shapes}, detail::until_false(sink));
  }
  void stream(const detail::ShapesOf<D, T> auto& first, const detail::ShapesOf<D, T> auto& second,
              auto&& sink) {
    stream_in({first, second, true}, detail::until_false(sink));
  }

  /// The same three calls, for the pairs within groups. The time follows each group's own shapes and pairs.
  std::span<const Pair> find(const detail::ShapesOf<D, T> auto& shapes, const Groups& groups) {
    return find_in({shapes, {}, false, &groups});
  }
  std::span<const Pair> find(const detail::ShapesOf<D, T> auto& first,
                             const detail::ShapesOf<D, T> auto& second, const Groups& groups) {
    return find_in({first, second, true, &groups});
  }
  std::uint64_t count(const detail::ShapesOf<D, T> auto& shapes, const Groups& groups) {
    return count_in({shapes, {}, false, &groups});
  }
  std::uint64_t count(const detail::ShapesOf<D, T> auto& first, const detail::ShapesOf<D, T> auto& second,
                      const Groups& groups) {
    return count_in({first, second, true, &groups});
  }
  void stream(const detail::ShapesOf<D, T> auto& shapes, const Groups& groups, auto&& sink) {
    stream_in({shapes, {}, false, &groups}, detail::until_false(sink));
  }
  void stream(const detail::ShapesOf<D, T> auto& first, const detail::ShapesOf<D, T> auto& second,
              const Groups& groups, auto&& sink) {
    stream_in({first, second, true, &groups}, detail::until_false(sink));
  }

  /// Each pair for which `impact` has an answer, in ascending (t, a, b). There is a delta for each shape.
  /// The result is valid until the next search by this finder.
  std::span<const Impact<D, T>> find_impacts(const detail::ShapesOf<D, T> auto& shapes, Deltas deltas) {
    return impacts_in({shapes}, deltas, {});
  }
  std::span<const Impact<D, T>> find_impacts(const detail::ShapesOf<D, T> auto& first, Deltas first_deltas,
                                             const detail::ShapesOf<D, T> auto& second,
                                             Deltas second_deltas) {
    return impacts_in({first, second, true}, first_deltas, second_deltas);
  }

  /// The pairs in a space that wraps around; with `sorted`, in ascending (a, b, shift). The result is valid
  /// until the next search by this finder. Throws Error for a cell that is flat or not finite, a shape that
  /// is infinite in a periodic direction or 2^30 cells from the others, and more than `max_images` images.
  std::span<const ImagePair<D>> find_periodic_pairs(const detail::ShapesOf<D, T> auto& shapes,
                                                    const PeriodicCell<D>& cell) {
    return periodic_pairs_in({shapes}, cell);
  }
  std::span<const ImagePair<D>> find_periodic_pairs(const detail::ShapesOf<D, T> auto& first,
                                                    const detail::ShapesOf<D, T> auto& second,
                                                    const PeriodicCell<D>& cell) {
    return periodic_pairs_in({first, second, true}, cell);
  }

  /// The same pairs for a `bool sink(std::span<const ImagePair<D>>)`, under the rules of `stream`. Unless
  /// `sorted` is set, only pairs that cross the cell's faces are held.
  void stream_periodic_pairs(const detail::ShapesOf<D, T> auto& shapes, const PeriodicCell<D>& cell,
                             auto&& sink) {
    stream_periodic_in({shapes}, cell, detail::until_false(sink));
  }
  void stream_periodic_pairs(const detail::ShapesOf<D, T> auto& first,
                             const detail::ShapesOf<D, T> auto& second, const PeriodicCell<D>& cell,
                             auto&& sink) {
    stream_periodic_in({first, second, true}, cell, detail::until_false(sink));
  }

  /// Like `stream`, but passes every pair that the method tests, once each and in no set order.
  void candidates(const detail::ShapesOf<D, T> auto& shapes, auto&& sink) {
    candidates_in({shapes}, detail::until_false(sink));
  }
  void candidates(const detail::ShapesOf<D, T> auto& first, const detail::ShapesOf<D, T> auto& second,
                  auto&& sink) {
    candidates_in({first, second, true}, detail::until_false(sink));
  }

  /// What the last search did.
  [[nodiscard]] Stats stats() const;

  /// The cells, nodes or bands that the last search built.
  [[nodiscard]] std::vector<Cell<D, T>> cells() const;

private:
  using Sets = detail::ShapeSets<D, T>;
  using Sink = detail::FunctionRef<bool(std::span<const Pair>)>;
  using ImageSink = detail::FunctionRef<bool(std::span<const ImagePair<D>>)>;

  std::span<const Pair> find_in(const Sets& sets);
  std::uint64_t count_in(const Sets& sets);
  void stream_in(const Sets& sets, Sink sink);
  void candidates_in(const Sets& sets, Sink sink);
  std::span<const Impact<D, T>> impacts_in(const Sets& sets, Deltas first, Deltas second);
  std::span<const ImagePair<D>> periodic_pairs_in(const Sets& sets, const PeriodicCell<D>& cell);
  void stream_periodic_in(const Sets& sets, const PeriodicCell<D>& cell, ImageSink sink);
  detail::Finder<D, T>& finder();

  Options options_;
  std::unique_ptr<detail::Finder<D, T>> finder_;  // made on first use, so a moved-from PairFinder works
  std::tuple<std::vector<Box<D, T>>, std::vector<Sphere<D, T>>> projected_;
};

}  // namespace abut
