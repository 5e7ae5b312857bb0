// Tells a row that sums up others from a record that happens to be called "Average".
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <valarray>

#include "io/text.hpp"

namespace abut::io {

inline bool is_summary_label(std::string_view text) {
  static constexpr std::array<std::string_view, 9> labels = {
      "total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "average", "mean"};
  while (!text.empty() && (text.back() == ':' || text.back() == ' ')) text.remove_suffix(1);
  for (const std::string_view label : labels)
    if (label.size() == text.size() && same_ignoring_case(text, label)) return true;
  return false;
}

class Totals {
public:
  struct Cell {
    std::size_t column;
    double value, last_digit;  // the latter is 0.01 for 1.25
  };

  explicit Totals(std::size_t columns) : section_(columns + 1), earlier_(columns + 1) {}

  [[gnu::always_inline]] void add(std::span<const std::size_t> columns, std::span<const double> values) {
    if (std::exchange(section_has_ended_, false)) earlier_ += std::exchange(section_, Sums(section_.size()));
    for (const std::size_t column : columns) section_[column] += values[column];
    ++section_[values.size()];
  }

  /// Whether the cells are, to their printed digits, the sums or the means of `least_rows` or more: of all
  /// rows so far, or of those since the last total.
  bool take_as_total(std::span<const Cell> cells, double least_rows) {
    constexpr double error_of_adding = 1e-12;
    const std::size_t count = section_.size() - 1;
    for (const Sums& sums : {Sums(earlier_ + section_), section_})
      for (const double divisor : {1.0, sums[count]}) {
        const auto agrees = [&](const Cell& cell) {
          const double expected = sums[cell.column] / divisor;
          return std::abs(cell.value - expected) < cell.last_digit / 2 + error_of_adding * std::abs(expected);
        };
        if (sums[count] >= least_rows && std::ranges::all_of(cells, agrees)) return section_has_ended_ = true;
      }
    return false;
  }

private:
  using Sums = std::valarray<double>;  // of each column, and then the count of rows
  Sums section_, earlier_;             // since the last total, and before it
  bool section_has_ended_ = false;
};

}  // namespace abut::io
