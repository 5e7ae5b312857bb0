// The loop that anyone would write first. It shares no code with the library, so it also checks the methods.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <abut/options.hpp>
#include <abut/pair.hpp>
#include <abut/shapes.hpp>
#include <abut/stats.hpp>

namespace abut::measuring {

/// Tests every pair, one at a time and on one thread. It is called like a PairFinder.
class DoubleLoop {
public:
  explicit DoubleLoop(const Options& options) : touching_(options.touching), margin_(options.margin) {}

  template <class Shape>
  void stream(std::vector<Shape> shapes, auto sink) {
    for (Shape& shape : shapes) add_margin(shape);
    stream_as_given(std::span<const Shape>(shapes), sink);
  }

  /// With no margin, and so with no copy.
  template <class Shape>
  void stream_as_given(std::span<const Shape> shapes, auto sink) {
    const std::uint64_t count = shapes.size();
    stats_ = {.tests = count * (count - 1) / 2};
    if (touching_)
      search<true>(shapes, sink);
    else
      search<false>(shapes, sink);
  }

  [[nodiscard]] Stats stats() const { return stats_; }

private:
  /// Pairs are passed on about this many at a time, since there may be billions.
  static constexpr std::size_t batch = 4096;

  template <bool Touching, class Shape>
  void search(std::span<const Shape> shapes, auto& sink) {
    const auto count = static_cast<std::uint32_t>(shapes.size());
    for (std::uint32_t a = 0; a < count; ++a) {
      for (std::uint32_t b = a + 1; b < count; ++b)
        if (overlap<Touching>(shapes[a], shapes[b])) pairs_.push_back({a, b});
      if (pairs_.size() < batch && a + 1 < count) continue;
      stats_.pairs += pairs_.size();
      sink(std::span<const Pair>(pairs_));
      pairs_.clear();
    }
  }

  template <std::size_t D, class T>
  void add_margin(Box<D, T>& box) const {
    for (T& low : box.min) low = static_cast<T>(low - margin_);
    for (T& high : box.max) high = static_cast<T>(high + margin_);
  }

  template <std::size_t D>
  void add_margin(Sphere<D, double>& sphere) const {
    sphere.radius += margin_;
  }

  template <bool Touching, class T>
  static bool reaches(T low, T high) {
    return Touching ? low <= high : low < high;
  }

  template <bool Touching, std::size_t D, class T>
  static bool overlap(const Box<D, T>& a, const Box<D, T>& b) {
    for (std::size_t d = 0; d < D; ++d)
      if (!reaches<Touching>(a.min[d], b.max[d]) || !reaches<Touching>(b.min[d], a.max[d])) return false;
    return true;
  }

  template <bool Touching, std::size_t D>
  static bool overlap(const Sphere<D, double>& a, const Sphere<D, double>& b) {
    double squared = 0;
    for (std::size_t d = 0; d < D; ++d) squared += (a.center[d] - b.center[d]) * (a.center[d] - b.center[d]);
    return reaches<Touching>(squared, (a.radius + b.radius) * (a.radius + b.radius));
  }

  bool touching_;
  double margin_;
  std::vector<Pair> pairs_;
  Stats stats_;
};

}  // namespace abut::measuring
