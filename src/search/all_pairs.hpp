#pragma once

#include <cstddef>
#include <span>

#include <abut/shapes.hpp>

#include "search/pair_output.hpp"

namespace abut::detail {

/// The table of every pair: `rows` against `columns`.
template <std::size_t D, class T>
struct PairTable {
  std::span<const Box<D, T>> rows, columns;
  bool one_set = false;        ///< Rows and columns are the same boxes: only column < row counts.
  bool columns_first = false;  ///< Pairs are (column, row), not (row, column).

  PairTable(std::span<const Box<D, T>> boxes)
      : rows(boxes), columns(boxes), one_set(true), columns_first(true) {}

  /// The smaller set gives the columns, because they are transposed and the rows only read.
  PairTable(std::span<const Box<D, T>> first, std::span<const Box<D, T>> second)
      : rows(first.size() < second.size() ? second : first),
        columns(first.size() < second.size() ? first : second),
        columns_first(first.size() < second.size()) {}
};

/// Tests every pair in columns [begin, end) of the table, and outputs those that meet.
/// `begin` is a multiple of 16.
template <std::size_t D, class T>
void test_all_pairs(const PairTable<D, T>& table, std::size_t begin, std::size_t end, PairOutput& output);

}  // namespace abut::detail
