#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <abut/shapes.hpp>

#include "support/buffer.hpp"
#include "tree/morton.hpp"

namespace abut::detail {

/// Orders boxes along a Morton curve through their centres and their sizes, so that neighbours in the order
/// are alike in both. A crowded stretch of the curve is laid out again at its own scale, so outliers and
/// clusters cost a further pass, not quality.
template <std::size_t D, class T>
class CurveOrder {
public:
  struct Entry {
    std::uint32_t index;
    /// How many halvings of space it takes to part this entry from the one before. The fewer, the longer
    /// the jump that the curve makes between them.
    std::uint32_t depth;
  };

  CurveOrder() = default;
  // It holds only scratch memory, which a copy does not need.
  CurveOrder(const CurveOrder& /*other*/) noexcept {}
  CurveOrder& operator=(const CurveOrder& /*other*/) noexcept { return *this; }  // NOLINT(*-self-assignment)
  ~CurveOrder() = default;

  /// An entry for each box. Runs of up to `run` entries may be left unordered. Valid until the next call.
  std::span<Entry> sort(std::span<const Box<D, T>> boxes, std::size_t run);

  [[nodiscard]] std::size_t bytes() const {
    return entries_.bytes() + columns_.bytes() + indices_.bytes() + starts_.bytes() + bytes_of(pending_);
  }

private:
  /// Entries that are still to be ordered, all in one cell that lies `depth` halvings down.
  struct Stretch {
    std::uint32_t begin, end, depth;
  };

  PointColumns<D, T> gather(const Box<D, T>* boxes, std::span<const Entry> entries);
  void order(const Box<D, T>* boxes, Stretch stretch, std::size_t run);

  Buffer<Entry> entries_;
  Buffer<T> columns_;
  Buffer<std::uint32_t> indices_, starts_;
  std::vector<Stretch> pending_;
};

}  // namespace abut::detail
