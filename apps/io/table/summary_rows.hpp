// Tells the rows that sum up a table from records that happen to be called "Average" or "Max".
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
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
  mean,       ///< which the rows above can confirm, as they can a sum
  sum,
};

inline SummaryLabel summary_label(std::string_view text) {
  using enum SummaryLabel;
  static constexpr auto labels = std::to_array<std::pair<std::string_view, SummaryLabel>>({
      {"total", sum},
      {"totals", sum},
      {"grand total", sum},
      {"subtotal", sum},
      {"sum", sum},
      {"summe", sum},
      {"gesamt", sum},
      {"totale", sum},
      {"totaal", sum},
      {"average", mean},
      {"mean", mean},
      {"mean value", mean},
      {"avg", mean},
      {"mittelwert", mean},
      {"moyenne", mean},
      {"promedio", mean},
      {"median", statistic},
      {"stdev", statistic},
      {"stddev", statistic},
      {"std dev", statistic},
      {"std. dev", statistic},
      {"st dev", statistic},
      {"st. dev", statistic},
      {"stdev.s", statistic},
      {"stdev.p", statistic},
      {"std deviation", statistic},
      {"std. deviation", statistic},
      {"standard deviation", statistic},
      {"std. error", statistic},
      {"standard error", statistic},
      {"variance", statistic},
      {"minimum", statistic},
      {"maximum", statistic},
      {"min", possible},
      {"max", possible},
      {"sd", possible},
      {"std", possible},
      {"sem", possible},
      {"count", possible},
  });
  // Every cell of text comes here. This has a bit for each length of label, by its first letter.
  static constexpr auto lengths = [] {
    std::array<std::uint32_t, 256> table{};
    for (const auto& label : labels) table[byte(label.first[0])] |= 1U << label.first.size();
    return table;
  }();
  while (!text.empty() && (text.back() == ':' || text.back() == '.' || text.back() == ' '))
    text.remove_suffix(1);
  if (text.empty()) return none;
  if (text.size() < 32 && (lengths[byte(to_lower(text[0]))] >> text.size() & 1) != 0)
    for (const auto& [label, kind] : labels)
      if (same_ignoring_case(text, label)) return kind;

  // "Total (12)" and "North Total" sum up rows if their numbers do, but "Total Wine" is a shop.
  constexpr std::size_t word = std::string_view("total").size();
  if (text.size() <= word) return none;
  const bool starts_with_it = text[word] == ' ' && same_ignoring_case(text.substr(0, word), "total");
  const bool ends_with_it =
      text[text.size() - word - 1] == ' ' && same_ignoring_case(text.substr(text.size() - word), "total");
  return starts_with_it || ends_with_it ? mean : none;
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

/// The rows that have a summary's label but were read as records, since their numbers confirm nothing. A run
/// of them is suspect where a summary would stand, or if its labels are those of several statistics.
class LabelledRows {
public:
  struct Suspect {
    std::size_t line = 0;  ///< 0 if there is none
    std::string label{};
  };

  /// `records` counts those above the row. `is_heading` says that the label stands where a summary's would.
  void add(std::size_t records, std::size_t line, std::string_view label, bool is_heading, bool adds_up) {
    if (run_.line == 0 || records != records_after_) {
      run_ = {line, std::string(label)};
      records_above_ = records;
      is_telling_ = has_statistic_ = has_two_labels_ = false;
    }
    records_after_ = records + 1;
    const SummaryLabel kind = summary_label(label);
    has_statistic_ |= kind >= SummaryLabel::statistic;
    has_two_labels_ |= label != run_.label;
    is_telling_ |= adds_up || (is_heading && kind >= SummaryLabel::statistic);
    const bool is_sum = is_heading && kind == SummaryLabel::sum;
    if (anywhere_.line == 0 && (is_sum || (has_statistic_ && has_two_labels_ && records_above_ != 0)))
      anywhere_ = run_;
  }

  /// Once the table has ended, with that many records.
  [[nodiscard]] Suspect suspect(std::size_t records) const {
    const bool ends_table = records_after_ == records && records_above_ != 0;
    return anywhere_.line == 0 && ends_table && (is_telling_ || has_two_labels_) ? run_ : anywhere_;
  }

private:
  Suspect run_, anywhere_;
  std::size_t records_above_ = 0, records_after_ = 0;
  bool is_telling_ = false, has_statistic_ = false, has_two_labels_ = false;
};

}  // namespace abut::io
