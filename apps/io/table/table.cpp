// The rows of a table. Plain ones take a fast path; any other is looked at with care.
#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/table/plain_rows.hpp"
#include "io/table/row.hpp"
#include "io/table/shape_maker.hpp"

namespace abut::io {
namespace {

bool is_missing_value(std::string_view cell) {
  return is_one_of(trim(cell), {"", "-", "na", "n/a", "null", "none", "\\N"});
}

/// Nothing, or the dashes that underline a header.
bool is_rule(std::string_view cell) { return cell.find_first_not_of("-=:") == std::string_view::npos; }

/// "#N/A", "#VALUE!", "####": what a spreadsheet leaves in place of a number.
bool is_spreadsheet_error(std::string_view cell) {
  return cell.find(' ') == std::string_view::npos &&
         (cell.find_first_of("/!?#", 1) < cell.size() || cell == "#NV");
}

class TableReader {
public:
  TableReader(Input& input, const ReadOptions& options) : input_(input), options_(options) {}

  Dataset read() {
    conversions_ = match_units(input_, options_, layout_, skip_units(), recorder_);
    look_ahead_for_mark();
    const bool flat = layout_.geometry.dimensions == 2;
    if (layout_.geometry.radius == no_column)
      flat ? read_rows<Box<2, double>>() : read_rows<Box<3, double>>();
    else
      flat ? read_rows<Sphere<2, double>>() : read_rows<Sphere<3, double>>();
    return recorder_.finish();
  }

private:
  template <class Shape>
  void read_rows() {
    // Growing the list by doubling would copy it, and at the peak need three times its memory.
    constexpr std::uint64_t most_reserved =
        1 << 24;  // a file that starts with blank lines must not claim all memory
    const auto lines = static_cast<std::uint64_t>(std::ranges::count(input_.text(), '\n'));
    const std::uint64_t estimate =
        lines * (input_.file_bytes() + input_.file_bytes() / 20) / (input_.text().size() + 1);
    recorder_.shapes<Shape>().reserve(static_cast<std::size_t>(std::min(most_reserved, estimate)));

    PlainRows plain(layout_);
    ShapeMaker maker(input_, layout_, values_);
    const auto add = [&](const auto& cells) {
      totals_.add(columns_, values_);
      for (const auto& [column, factor] : conversions_)
        values_[column] = decimal_product(values_[column], factor);
      Shape shape;
      maker.make(shape);
      recorder_.add(shape, cells[layout_.id], cells[layout_.group]);
    };
    while (true) {
      while (const std::size_t bytes = plain.parse(input_.text(), mark_, values_)) {
        add(plain);
        input_.skip(bytes, 1);
      }
      if (!split_next_row()) return;
      if (parse_odd_row()) add(row_);
      input_.skip(row_.bytes, row_.lines);
    }
  }

  /// Passes over the units and rules under the header, and returns the units by column.
  std::vector<const Unit*> skip_units() {
    std::vector<const Unit*> units(layout_.names.size());
    for (; split_next_row(); input_.skip(row_.bytes, row_.lines)) {
      if (row_.width() == 0 || is_comment()) continue;
      const auto is_unit_or_rule = [](std::string_view cell) { return is_rule(cell) || unit_called(cell); };
      const bool is_record =
          all_geometry(is_rule) && (!is_rule(row_[layout_.id]) || row_[columns_[0]].empty());
      if (is_record || !all_geometry(is_unit_or_rule)) break;
      for (const std::size_t column : columns_)
        if (const Unit* const unit = unit_called(cell(column))) units[column] = unit;
      tally("skipped as a row of units");
    }
    return units;
  }

  bool split_next_row() {
    while (!input_.text().empty() || !input_.reaches_end()) {
      const Row::Status status = row_.split(input_.text(), input_.reaches_end(), layout_.delimiter);
      input_.check_length(row_.bytes, "the row");
      if (status == Row::Status::unclosed_quote)
        input_.fail(
            "a quote opens here and is never closed; if quotes are just text in this file, say --quotes off");
      if (status == Row::Status::too_many_columns)
        input_.fail(fmt::format("the row has more than the limit of {} columns", limits::columns));
      if (status == Row::Status::complete) {
        if (layout_.list != no_column) split_list();
        if (row_.lines > 1 && !options_.quotes) refuse_joined_rows();
        return true;
      }
      input_.load_more();
    }
    return false;
  }

  void split_list() {
    std::string_view list = row_[layout_.list];
    if (list.size() > 1 && (list[0] == '[' || list[0] == '(')) list = list.substr(1, list.size() - 2);
    list_.split(list, true, list.find(',') == npos ? ' ' : ',');
  }

  /// Where text is written with no escapes, two stray quotes look like one field over several lines.
  void refuse_joined_rows() const {
    Row line(false);
    std::size_t records = 0;
    for (std::string_view rest = input_.text().substr(0, row_.bytes); !rest.empty();) {
      line.split(take_line(rest), true, layout_.delimiter);
      records += std::ranges::all_of(columns_, [&](std::size_t column) {
        return column < layout_.width ? is_number(line[column])
                                      : std::ranges::any_of(line[layout_.list], is_digit);
      });
    }
    if (records > 1)
      input_.fail(
          fmt::format("quotes join {} lines that each look like a row; say --quotes off if quotes are "
                      "just text in this file, or --quotes on if these are one row",
                      records));
  }

  /// Deals with `row_`. True if it is a shape, whose numbers are then in `values_`.
  bool parse_odd_row() {
    if (row_.width() == 0 || is_comment()) return false;
    const bool is_labelled = is_summary_label(row_[first_column_]) || is_summary_label(row_[layout_.id]);
    if (const bool is_header = repeats_header(); is_header || is_total(is_labelled)) {
      tally(is_header ? "skipped as a repeat of the header" : "skipped as a row of totals");
      return false;
    }
    check_width();
    if (all_geometry(is_missing_value)) {
      recorder_.add_without_geometry();
      return false;
    }
    if (layout_.list != no_column && list_.width() != columns_.size())
      fail_in(layout_.list, in_quotes(row_[layout_.list]) + " is not a list of four numbers");
    for (const std::size_t column : columns_) values_[column] = parse_cell(column);
    if (is_labelled)
      tally("a row is labelled like a total, but is read as a shape: it does not sum the rows above");
    if (row_[0].starts_with('#'))
      tally("a row starts with #, but is read as a shape: it has all the numbers");
    return true;
  }

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < layout_.width ? row_[column] : list_[column - layout_.width];
  }

  template <class Predicate>
  [[nodiscard]] bool all_geometry(Predicate holds) const {
    return std::ranges::all_of(columns_, [&](std::size_t column) { return holds(cell(column)); });
  }

  /// An id may start with '#' too.
  [[nodiscard]] bool is_comment() const {
    const std::string_view first = row_[0];
    if (first.starts_with("```")) return row_.width() == 1;
    if (!first.starts_with('#')) return false;
    if (columns_.front() == 0) return row_.width() == 1 || !is_spreadsheet_error(first);
    if (first == "#" && layout_.delimiter == ' ') return true;
    return row_.fields.size() < layout_.width && all_geometry(std::not_fn(is_number));
  }

  [[nodiscard]] bool repeats_header() const {
    return layout_.has_header && std::ranges::all_of(columns_, [&](std::size_t column) {
             column = std::min(column, layout_.list);
             return same_ignoring_case(row_[column], layout_.names[column]);
           });
  }

  /// A label in the place of a number counts too, since that row is no shape.
  bool is_total(bool is_labelled) {
    const bool displaces_number = !all_geometry(std::not_fn(is_summary_label));
    if (!is_labelled && !displaces_number) return false;
    std::vector<Totals::Cell> cells;
    for (const std::size_t column : columns_)
      if (const std::optional<double> value = parse_number(cell(column), mark()))
        cells.push_back({column, *value, last_digit_of(cell(column), mark())});
    return (!cells.empty() || displaces_number) &&
           totals_.take_as_total(cells, cells.size() == columns_.size() ? 2 : 1);
  }

  void tally(std::string_view text) { recorder_.tally(text, input_.line(), text); }

  /// A field too many or too few shifts the rest, which may then still look like numbers.
  void check_width() {
    const std::size_t fields = row_.fields.size();
    std::size_t wanted = layout_.width;
    if (row_.width() <= wanted) {
      while (layout_.names[wanted - 1].empty()) --wanted;  // a header may end in bare delimiters
      if (fields >= wanted) return;
    }
    const bool is_short = fields < wanted,
               lacks_group = layout_.group != no_column && fields <= layout_.group;
    if (is_short && fields > std::min(columns_.back(), layout_.list) && !lacks_group &&
        layout_.delimiter != ' ')
      return tally("a row is shorter than the header, and its last columns are taken to be empty");

    const char* const advice =
        !layout_.has_header
            ? "; name every column, with _ for one to ignore"
            : "; quote any value that holds the delimiter, or list every column with --columns";
    input_.fail(fmt::format("the row has {}, but {} names {}{}",
                            counted(is_short ? fields : row_.width(), "field", "fields"),
                            layout_.has_header ? "the header" : "--columns", wanted, is_short ? "" : advice));
  }

  /// An early "1,234" may be settled by a later "0,5".
  void look_ahead_for_mark() {
    for (std::string_view rest = input_.text(); mark_ == 0 && !rest.empty(); rest.remove_prefix(row_.bytes)) {
      if (row_.split(rest, input_.reaches_end(), layout_.delimiter) != Row::Status::complete) return;
      for (const std::size_t column : columns_)
        if (mark_ == 0 && row_[column].find_first_of(".,") != npos && !is_comment())
          mark_ = mark_shown_by(row_[column]);
    }
  }

  double parse_cell(std::size_t column) {
    const std::string_view text = cell(column);
    if (mark_ == 0 && text.find_first_of(".,") != npos) settle_mark(column);
    const std::optional<double> value = parse_number(text, mark());
    if (value && !std::isnan(*value)) {
      if (mark_ == ',' && text.find('.') != npos)
        tally("the file has decimal commas, so a point marks thousands");
      if (mark_ == '.' && text.find(',') != npos)
        tally("the file has decimal points, so a comma marks thousands");
      return *value;
    }
    if (trim(text).empty()) fail_in(column, "is empty, though the rest of the shape is there");
    if (value || !is_number(text)) fail_in(column, in_quotes(text) + " is not a number");
    fail_in(column, fmt::format("{} does not fit the decimal {} of the file (see --decimal)", in_quotes(text),
                                mark_ == '.' ? "points" : "commas"));
  }

  void settle_mark(std::size_t column) {
    const std::string_view text = cell(column);
    mark_ = mark_shown_by(text);
    if (mark_ != 0 || !is_number(text)) return;
    // Semicolons come from the countries where a point marks thousands.
    if (layout_.delimiter == ';' || text.find(',') != npos)
      fail_in(column, fmt::format("{} could be {} or {}; say which with --decimal point or --decimal comma",
                                  in_quotes(text), *parse_number(text, '.'), *parse_number(text, ',')));
    mark_ = '.';
  }

  [[nodiscard]] char mark() const { return mark_ == 0 ? '.' : mark_; }

  [[noreturn]] void fail_in(std::size_t column, std::string_view cause) const {
    input_.fail(fmt::format("{} {}", printable(layout_.names[column], 60), cause));
  }

  static constexpr std::size_t npos = std::string_view::npos;

  Input& input_;
  const ReadOptions& options_;
  Recorder recorder_{input_, options_};
  const Layout layout_ = find_layout(input_, options_, recorder_);
  const std::vector<std::size_t>& columns_ = layout_.geometry.columns;
  const std::size_t first_column_ = layout_.delimiter == '|' && layout_.names[0].empty();  // 1 in Markdown
  char mark_ = options_.decimal_mark;  // 0 while no number has shown it
  Row row_{options_.quotes.value_or(true)}, list_{false};
  std::vector<double> values_ = std::vector<double>(layout_.names.size());  // of the last shape, by column
  Conversions conversions_;
  Totals totals_{values_.size()};
};

}  // namespace

Dataset read_table(Input& input, const ReadOptions& options) { return TableReader(input, options).read(); }

}  // namespace abut::io
