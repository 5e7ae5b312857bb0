// The rows of a table. Plain ones take a fast path; any other is looked at with care.
#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/recorder.hpp"
#include "io/table/column_names.hpp"
#include "io/table/layout.hpp"
#include "io/table/numbers.hpp"
#include "io/table/plain_rows.hpp"
#include "io/table/row.hpp"
#include "io/table/shape_maker.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

bool is_missing_value(std::string_view cell) {
  return is_one_of(trim(cell), {"", "-", "na", "n/a", "null", "none", "\\N"});
}

/// "mm", "(mm)", or the dashes that underline a header.
bool is_unit_or_rule(std::string_view cell) {
  if (cell.size() > 2 && (cell.starts_with('(') || cell.starts_with('[')))
    cell = cell.substr(1, cell.size() - 2);
  return !cell.empty() && (is_unit(cell) || cell.find_first_not_of("-=:") == std::string_view::npos);
}

/// "#N/A", "#VALUE!", "####": what a spreadsheet leaves in place of a number.
bool is_spreadsheet_error(std::string_view cell) {
  if (cell.find(' ') != std::string_view::npos) return false;
  return is_one_of(cell, {"#N/A", "#NV"}) || cell.ends_with('!') || cell.ends_with('?') ||
         cell.starts_with("###");
}

class TableReader {
public:
  TableReader(Input& input, const ReadOptions& options)
      : input_(input),
        recorder_(input, options),
        layout_(find_layout(input, options, recorder_)),
        mark_(options.decimal_mark) {}

  Dataset read() {
    if (mark_ == 0) look_ahead_for_mark();
    const bool flat = layout_.geometry.dimensions == 2;
    if (layout_.geometry.radius == no_column)
      flat ? read_rows<Box<2, double>>() : read_rows<Box<3, double>>();
    else
      flat ? read_rows<Sphere<2, double>>() : read_rows<Sphere<3, double>>();
    note_unlabelled_total();
    return recorder_.finish();
  }

private:
  template <class Shape>
  void read_rows() {
    recorder_.shapes<Shape>().reserve(estimate_rows());
    PlainRows plain(layout_);
    ShapeMaker maker(input_, layout_);
    const auto add = [&](const auto& cells) {
      Shape shape;
      maker.make(values_, shape);
      recorder_.add(shape, cells[layout_.id], cells[layout_.group]);
      for (const std::size_t column : columns()) sums_[column] += values_[column];
      ++shapes_;
    };

    while (true) {
      while (const std::size_t bytes = plain.parse(input_.text(), mark_, values_)) {
        add(plain);
        input_.skip(bytes, 1);
      }
      if (!split_next_row()) return;
      if (parse_odd_row()) add(row_);
      input_.skip(row_.bytes(), row_.lines());
    }
  }

  [[nodiscard]] const std::vector<std::size_t>& columns() const { return layout_.geometry.columns; }

  /// Growing the list by doubling would copy it, and at the peak need three times its memory.
  [[nodiscard]] std::size_t estimate_rows() const {
    constexpr double most = 1 << 24;  // a file that starts with blank lines must not claim all memory
    const auto lines = static_cast<double>(std::ranges::count(input_.text(), '\n'));
    return static_cast<std::size_t>(std::min(most, 1.05 * lines * input_.windows_in_file()));
  }

  bool split_next_row() {
    while (!input_.text().empty() || !input_.reaches_end()) {
      const Row::Status status = row_.split(input_.text(), input_.reaches_end(), layout_.delimiter);
      input_.check_length(row_.bytes(), "the row");
      if (status == Row::Status::complete) return true;
      if (status == Row::Status::unclosed_quote) input_.fail("a quote opens here and is never closed");
      if (status == Row::Status::too_many_columns)
        input_.fail(fmt::format("the row has more than the limit of {} columns", limits::columns));
      input_.load_more();
    }
    return false;
  }

  /// Deals with `row_`. True if it is a shape, whose numbers are then in `values_`.
  bool parse_odd_row() {
    if (row_.width() == 0 || is_comment()) return false;
    if (layout_.has_header && repeats_header()) return skip_as("a repeat of the header");
    if (recorder_.records() == 0 && all_geometry(is_unit_or_rule) &&
        row_[layout_.id].find_first_not_of("-=:") == npos)
      return skip_as("a row of units");
    const bool is_summary = std::ranges::any_of(row_.fields(), is_summary_label);
    if (is_summary && sums_up_others()) return skip_as("a row of totals");

    check_width();
    if (all_geometry(is_missing_value)) {
      recorder_.add_without_geometry();
      return false;
    }
    for (const std::size_t column : columns()) values_[column] = parse_cell(column);
    if (is_summary)
      note("a row is labelled like a total, but is read as a shape: it does not sum the rows above");
    if (row_[0].starts_with('#')) note("a row starts with #, but is read as a shape: it has all the numbers");
    return true;
  }

  template <class Predicate>
  [[nodiscard]] bool all_geometry(Predicate holds) const {
    return std::ranges::all_of(columns(), [&](std::size_t column) { return holds(row_[column]); });
  }

  /// An id may start with '#' too.
  [[nodiscard]] bool is_comment() const {
    const std::string_view first = row_[0];
    if (first.starts_with("```")) return row_.width() == 1;
    if (!first.starts_with('#')) return false;
    if (columns().front() == 0) return row_.width() == 1 || !is_spreadsheet_error(first);
    if (first == "#" && layout_.delimiter == ' ') return true;
    const bool has_numbers = !all_geometry([](std::string_view cell) { return !Readings(cell).is_number(); });
    return row_.fields().size() < layout_.names.size() && !has_numbers;
  }

  [[nodiscard]] bool repeats_header() const {
    return std::ranges::all_of(columns(), [&](std::size_t column) {
      return same_ignoring_case(row_[column], layout_.names[column]);
    });
  }

  /// Whether each number in the row is the sum or the mean of its column, as a spreadsheet would round it.
  [[nodiscard]] bool sums_up_others() const {
    return shapes_ > 0 && std::ranges::all_of(columns(), [&](std::size_t column) {
             const std::optional<double> value = parse_number(row_[column], mark_ == 0 ? '.' : mark_);
             const auto is_near = [&](double sum) {
               return std::abs(*value - sum) <= 0.0051 + 1e-4 * std::abs(sum);
             };
             return !value || is_near(sums_[column]) || is_near(sums_[column] / static_cast<double>(shapes_));
           });
  }

  /// Without a label it could be a coincidence, so the row stays.
  void note_unlabelled_total() {
    const bool is_total =
        shapes_ > 3 && std::ranges::all_of(columns(), [&](std::size_t column) {
          return std::abs(sums_[column] - 2 * values_[column]) < 1e-9 * std::abs(values_[column]);
        });
    if (is_total)
      recorder_.note("total", 0,
                     "the last shape is the sum of all the others; remove it if it is a row of totals");
  }

  void note(std::string_view text) { recorder_.note(text, input_.line(), text); }

  bool skip_as(std::string_view what) {
    note(fmt::format("skipped as {}", what));
    return false;
  }

  /// A field too many or too few shifts the rest, which may then still look like numbers.
  void check_width() {
    const std::size_t fields = row_.fields().size();
    std::size_t wanted = layout_.names.size();
    if (row_.width() <= wanted) {
      while (layout_.names[wanted - 1].empty()) --wanted;  // a header may end in bare delimiters
      if (fields >= wanted) return;
    }
    const bool lacks_nothing_used = fields < wanted && fields > columns().back() &&
                                    (layout_.group == no_column || fields > layout_.group);
    if (lacks_nothing_used && layout_.delimiter != ' ')
      return note("a row is shorter than the header, and its last columns are taken to be empty");

    const char* const advice =
        fields < wanted ? ""
        : !layout_.has_header
            ? "; name every column, with _ for one to ignore"
            : "; quote any value that holds the delimiter, or list every column with --columns";
    input_.fail(fmt::format("the row has {}, but {} names {}{}",
                            counted(fields < wanted ? fields : row_.width(), "field", "fields"),
                            layout_.has_header ? "the header" : "--columns", wanted, advice));
  }

  /// An early "1,234" may be settled by a later "0,5".
  void look_ahead_for_mark() {
    std::string_view rest = input_.text();
    while (!rest.empty() &&
           row_.split(rest, input_.reaches_end(), layout_.delimiter) == Row::Status::complete) {
      rest.remove_prefix(row_.bytes());
      if (is_comment()) continue;
      for (const std::size_t column : columns())
        if (row_[column].find_first_of(".,") != npos && mark_ == 0)
          mark_ = Readings(row_[column]).settles_mark();
      if (mark_ != 0) return;
    }
  }

  double parse_cell(std::size_t column) {
    const std::string_view cell = row_[column];
    if (mark_ == 0 && cell.find_first_of(".,") != npos) settle_mark(column);
    const std::optional<double> value = parse_number(cell, mark_ == 0 ? '.' : mark_);
    if (value && !std::isnan(*value)) {
      if (mark_ == ',' && cell.find('.') != npos)
        note("the file has decimal commas, so a point marks thousands");
      if (mark_ == '.' && cell.find(',') != npos)
        note("the file has decimal points, so a comma marks thousands");
      return *value;
    }

    if (trim(cell).empty()) fail_in(column, "is empty, though the rest of the shape is there");
    if (value || !Readings(cell).is_number()) fail_in(column, in_quotes(cell) + " is not a number");
    fail_in(column, fmt::format("{} does not fit the decimal {} of the file (see --decimal)", in_quotes(cell),
                                mark_ == '.' ? "points" : "commas"));
  }

  void settle_mark(std::size_t column) {
    const std::string_view cell = row_[column];
    const Readings readings(cell);
    mark_ = readings.settles_mark();
    if (mark_ != 0 || !readings.is_number()) return;
    // Semicolons come from the countries where a point marks thousands.
    if (layout_.delimiter == ';' || cell.find(',') != npos)
      fail_in(column, fmt::format("{} could be {} or {}; say which with --decimal point or --decimal comma",
                                  in_quotes(cell), *readings.with_point, *readings.with_comma));
    mark_ = '.';
  }

  [[noreturn]] void fail_in(std::size_t column, std::string_view cause) const {
    input_.fail(fmt::format("{} {}", printable(layout_.names[column], 60), cause));
  }

  static constexpr std::size_t npos = std::string_view::npos;

  Input& input_;
  Recorder recorder_;
  Layout layout_;
  char mark_;  // the decimal mark, or 0 while no number has shown it
  Row row_;
  std::size_t shapes_ = 0;
  std::vector<double> values_ = std::vector<double>(layout_.names.size());  // of the last shape, by column
  std::vector<double> sums_ = values_;
};

}  // namespace

Dataset read_table(Input& input, const ReadOptions& options) { return TableReader(input, options).read(); }

}  // namespace abut::io
