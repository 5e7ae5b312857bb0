// Tells the rows that sum up a table from records that happen to be called "Average" or "Max".
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <utility>

#include "io/text.hpp"

namespace abut::io {

/// What a cell says of its row, from the least telling to the most.
enum class SummaryLabel {
  none,
  possible,   ///< Max may be a person, and SD a state
  statistic,  ///< Median
  total,      ///< a sum or a mean, which the rows above can confirm
};

inline SummaryLabel summary_label(std::string_view text) {
  using enum SummaryLabel;
  static constexpr auto labels = std::to_array<std::pair<std::string_view, SummaryLabel>>({
      {"total", total},      {"totals", total},        {"grand total", total},
      {"subtotal", total},   {"sum", total},           {"summe", total},
      {"gesamt", total},     {"average", total},       {"mean", total},
      {"avg", total},        {"median", statistic},    {"stdev", statistic},
      {"stddev", statistic}, {"std dev", statistic},   {"standard deviation", statistic},
      {"variance", statistic}, {"minimum", statistic}, {"maximum", statistic},
      {"min", possible},     {"max", possible},        {"sd", possible},
      {"std", possible},     {"count", possible},
  });
  while (!text.empty() && (text.back() == ':' || text.back() == ' ')) text.remove_suffix(1);
  // Every cell of text comes here, and this lets most of them go at once.
  if (text.empty() || !is_letter(text.back())) return none;
  for (const auto& [label, kind] : labels)
    if (label.size() == text.size() && same_ignoring_case(text, label)) return kind;
  return none;
}

/// The running sums of a table's geometry columns.
class Totals {
public:
  struct Cell {
    std::size_t place;         // among the geometry columns
    double value, last_digit;  // the latter is 0.01 for 1.25
  };

  [[gnu::always_inline]] void add(std::span<const std::size_t> columns, std::span<const double> values) {
    if (std::exchange(section_has_ended_, false)) {
      earlier_ = all();
      section_ = {};
    }
    for (std::size_t place = 0; place < columns.size(); ++place) section_[place] += values[columns[place]];
    ++section_.back();
  }

  /// Whether the cells are, to their printed digits, the sums or the means of `least_rows` or more: of all
  /// rows so far, or of those since the last total.
  [[nodiscard]] bool agree_with(std::span<const Cell> cells, double least_rows) const {
    constexpr double error_of_adding = 1e-12;
    for (const Sums& sums : {all(), section_})
      for (const double divisor : {1.0, sums.back()}) {
        const auto agrees = [&](const Cell& cell) {
          const double expected = sums[cell.place] / divisor;
          return std::abs(cell.value - expected) < cell.last_digit / 2 + error_of_adding * std::abs(expected);
        };
        if (sums.back() >= least_rows && std::ranges::all_of(cells, agrees)) return true;
      }
    return false;
  }

  void end_section() { section_has_ended_ = true; }

private:
  using Sums = std::array<double, 7>;  // of each of a shape's six columns at most, and then the count of rows

  [[nodiscard]] Sums all() const {
    Sums sums{};
    std::ranges::transform(earlier_, section_, sums.begin(), std::plus());
    return sums;
  }

  Sums section_{}, earlier_{};  // since the last total, and before it
  bool section_has_ended_ = false;
};

/// The latest run of rows that each have a summary's label. It is suspect only if it ends the table.
struct LabelledRows {
  std::size_t records_above = 0, records_after = 0;
  std::size_t line = 0;  ///< of the first that was read as a record, or 0
  std::string label{};   ///< of the first
  bool is_telling = false;

  /// `records` counts those above the row. Two different labels in a run are telling too.
  void add(std::size_t records, std::string_view text, bool tells) {
    if (label.empty() || records != records_after) *this = {records, records, 0, std::string(text)};
    is_telling |= tells || text != label;
  }

  void count_as_record(std::size_t on_line) {
    ++records_after;
    if (line == 0) line = on_line;
  }

  [[nodiscard]] bool may_sum_up(std::size_t records) const {
    return line != 0 && is_telling && records_above >= 2 && records_after == records;
  }
};

}  // namespace abut::io
