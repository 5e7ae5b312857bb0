#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <abut/shapes.hpp>

#include "support/buffer.hpp"
#include "support/workers.hpp"
#include "tree/morton.hpp"

namespace abut::detail {

struct CurveEntry {
  std::uint32_t index;
  /// How many halvings of space it takes to part this entry from the one before. The fewer, the longer
  /// the jump that the curve makes between them.
  std::uint32_t depth = 0;
};

/// Orders boxes along a Morton curve through their centres and their sizes, so that neighbours in the order
/// are alike in both. A crowded stretch of the curve is laid out again at its own scale, so outliers and
/// clusters cost a further pass, not quality.
template <std::size_t D, class T>
class CurveOrder {
public:
  /// An entry for each box, to be ordered by `sort`. They are valid until the next call.
  std::span<CurveEntry> entries_for(std::size_t count) { return {entries_.reserve(count), count}; }

  /// Orders the entries, each of which indexes `boxes`. Runs of up to `run` may be left unordered, and
  /// entries whose boxes are the same keep their order.
  void sort(std::span<CurveEntry> entries, const Box<D, T>* boxes, std::size_t run,
            const Workers& workers = {});

  [[nodiscard]] std::size_t bytes() const {
    return entries_.bytes() + columns_.bytes() + indices_.bytes() + starts_.bytes() + bytes_of(pending_);
  }

private:
  /// Entries that are still to be ordered, all in one bucket that lies `depth` halvings down.
  struct Stretch {
    std::uint32_t begin, end, depth;
  };

  PointColumns<D, T> gather(const Box<D, T>* boxes, std::span<const CurveEntry> entries,
                            const Workers& workers);
  void order(const Box<D, T>* boxes, Stretch stretch, std::size_t run, const Workers& workers);

  Buffer<CurveEntry> entries_;
  Buffer<T> columns_;
  Buffer<std::uint32_t> indices_, starts_;
  std::vector<Stretch> pending_;
};

}  // namespace abut::detail
