#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include <abut/detail/shape_span.hpp>
#include <abut/impact.hpp>

#include "finder/stage.hpp"
#include "geometry/impacts.hpp"
#include "search/sort_pairs.hpp"
#include "support/buffer.hpp"
#include "support/list.hpp"

namespace abut::detail {

/// The method searches the boxes around the movers' paths, and the pairs that it finds are cast and sorted.
template <std::size_t D, class T>
class ImpactSearch {
public:
  using Deltas = std::span<const std::array<T, D>>;

  std::span<const Impact<D, T>> find(const ShapeSets<D, T>& sets, const std::array<Deltas, 2>& deltas,
                                     Stage<D, T>& stage);

private:
  Movers<D, T> prepare(std::size_t side, const ShapeSpan<D, T>& shapes, Deltas deltas, std::string_view place,
                       const Stage<D, T>& stage);
  std::span<const Impact<D, T>> in_order(std::size_t first_size, std::size_t second_size);

  std::array<Buffer<Box<D, T>>, 2> grown_, paths_;
  List<Impact<D, T>> found_;
  Buffer<Impact<D, T>> sorted_;
  Buffer<Pair> keys_;
  PairSorter sorter_;
};

}  // namespace abut::detail
