// How the arguments of a PairFinder's calls reach the compiled library.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <abut/detail/export.h>
#include <abut/detail/function_ref.hpp>
#include <abut/detail/shape_span.hpp>
#include <abut/groups.hpp>
#include <abut/impact.hpp>
#include <abut/pair.hpp>
#include <abut/periodic.hpp>

namespace abut::detail {

/// What may follow the shapes in a call of `find`, `count` or `stream`.
template <class A, std::size_t D, class T>
concept SearchArgument = ShapesOf<A, D, T> || std::same_as<A, Groups> || std::same_as<A, PeriodicCell<D>> ||
                         std::same_as<A, Motion<D, T>>;

template <class Wanted, class... Arguments>
inline constexpr int count_of = (0 + ... + std::same_as<Wanted, Arguments>);

/// What a search with these arguments finds.
template <std::size_t D, class T, class... Arguments>
using Found = std::conditional_t<
    count_of<Motion<D, T>, Arguments...> == 0,
    std::conditional_t<count_of<PeriodicCell<D>, Arguments...> == 0, Pair, ImagePair<D>>,
    std::conditional_t<count_of<PeriodicCell<D>, Arguments...> == 0, Impact<D, T>, ImageImpact<D, T>>>;

/// The input of one search: a set against itself, or the first set against the second.
template <std::size_t D, class T>
struct FinderInput {
  ShapeSpan<D, T> first, second;
  bool two_sets = false;
  const Groups* groups = nullptr;
  const PeriodicCell<D>* cell = nullptr;
  const Motion<D, T>* motion = nullptr;

  /// An argument that is none of these is the sink.
  template <class... Arguments>
  explicit FinderInput(ShapeSpan<D, T> shapes, const Arguments&... arguments) : first(shapes) {
    static_assert((0 + ... + ShapesOf<Arguments, D, T>) <= 1 && count_of<Groups, Arguments...> <= 1 &&
                      count_of<PeriodicCell<D>, Arguments...> <= 1 &&
                      count_of<Motion<D, T>, Arguments...> <= 1,
                  "a search takes at most two sets, one Groups, one PeriodicCell and one Motion");
    (take(arguments), ...);
  }

  // For each side of a Pair.
  [[nodiscard]] const ShapeSpan<D, T>& shapes(std::size_t side) const {
    return side == 1 && two_sets ? second : first;
  }
  [[nodiscard]] std::span<const std::uint32_t> labels(std::size_t side) const {
    if (!groups) return {};
    return side == 1 && two_sets ? groups->second : groups->first;
  }
  [[nodiscard]] std::size_t sets() const { return two_sets ? 2 : 1; }

private:
  template <class Argument>
  void take(const Argument& argument) {
    if constexpr (std::same_as<Argument, Groups>) groups = &argument;
    if constexpr (std::same_as<Argument, PeriodicCell<D>>) cell = &argument;
    if constexpr (std::same_as<Argument, Motion<D, T>>) motion = &argument;
    if constexpr (ShapesOf<Argument, D, T>) {
      second = argument;
      two_sets = true;
    }
  }
};

template <std::size_t D, class T>
class Finder;

template <class Result>
using SinkOf = FunctionRef<bool(std::span<const Result>)>;

// Each kind of result is compiled by itself, so that the linker can drop those that a program never asks for.
template <class Result, std::size_t D, class T>
ABUT_API std::span<const Result> find_with(Finder<D, T>& finder, const FinderInput<D, T>& input);
template <class Result, std::size_t D, class T>
ABUT_API std::uint64_t count_with(Finder<D, T>& finder, const FinderInput<D, T>& input);
template <class Result, std::size_t D, class T>
ABUT_API void stream_with(Finder<D, T>& finder, const FinderInput<D, T>& input, SinkOf<Result> sink);

}  // namespace abut::detail
