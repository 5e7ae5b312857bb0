#include "io/table/layout.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/table/numbers.hpp"
#include "io/table/row.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

/// The columns with that name exactly, or else in any letter case.
std::vector<std::size_t> columns_called(const ColumnNames& names, std::string_view wanted) {
  std::vector<std::size_t> exact, alike;
  for (std::size_t column = 0; column < names.size(); ++column)
    if (same_ignoring_case(names[column], wanted))
      (names[column] == wanted ? exact : alike).push_back(column);
  return exact.empty() ? alike : exact;
}

/// The roles that a list of NAME and ROLE=NAME gives to a header: none, unless it has every NAME. An empty
/// list gives the usual ones.
ColumnNames roles_of(const ColumnNames& names, const ColumnNames& choices = {}) {
  ColumnNames roles(names.size());
  const bool r_is_red = !columns_called(names, "g").empty() && !columns_called(names, "b").empty();
  for (std::size_t column = 0; column < names.size() && choices.empty(); ++column)
    if (meaning_of(names[column]) && !(r_is_red && is_one_of(names[column], {"r"})))
      roles[column] = names[column];
  for (const std::string_view choice : choices) {
    const std::size_t equals = choice.find('=');
    const std::vector<std::size_t> columns = columns_called(names, trim(choice.substr(equals + 1)));
    if (columns.empty()) return {};
    for (const std::size_t column : columns) roles[column] = trim(choice.substr(0, equals));
  }
  return roles;
}

/// The first lines of a table: titles, comments, perhaps a header, and the first rows of data.
class TableTop {
public:
  struct Line {
    std::string_view text, onward;  // the latter runs to the end of the window
    std::size_t number;
  };

  struct Header : Layout {
    Line line;
    bool is_comment = false;
    std::size_t bytes = 0, lines = 0;
  };

  TableTop(const Input& input, const ReadOptions& options)
      : input_(input), delimiter_(options.delimiter), row_(options.quotes.value_or(true)) {
    std::string_view rest = input.text();
    for (std::size_t number = 1; !rest.empty() && lines_.size() <= limits::lines_above_header; ++number) {
      const std::string_view onward = rest, text = trim(take_line(rest));
      const bool is_excel_hint = text.starts_with("sep=") && text.size() <= 5;
      if (is_excel_hint && text.size() == 5 && delimiter_ == 0) delimiter_ = text[4];
      if (!text.empty() && !is_excel_hint && !text.starts_with("```"))
        lines_.push_back({text, onward, number});
    }
  }

  /// A list alone makes a header only where no other does, since a title or an id may be "Box" too.
  std::optional<Header> find_header(const ColumnNames& choices = {}) {
    const std::optional<Header> header = last_header(choices, /*list_suffices=*/false);
    return header ? header : last_header(choices, /*list_suffices=*/true);
  }

  /// A title may mention x and y as well, so the header is the last such line above the numbers.
  std::optional<Header> last_header(const ColumnNames& choices, bool list_suffices) {
    std::optional<Header> header;
    for (const Line& line : lines_) {
      if (header && line.number < header->line.number + header->lines) continue;
      const bool is_comment = line.text.starts_with('#'), under_comment = header && header->is_comment;
      if (header && is_data_under(*header, line)) break;
      // A comment may merely mention the columns: it is the header only if it fits the data.
      if (under_comment && !is_comment && delimiter_of_data(line, header->roles) != 0) header.reset();
      std::optional<Header> next = as_header(line, choices, list_suffices);
      if (next && (!header || !is_comment || under_comment)) header = std::move(next);
    }
    return header;
  }

  /// A header of no length, above the first line with numbers where `names` wants them.
  Header impose_header(const ColumnNames& names) {
    if (std::ranges::any_of(names, [](std::string_view name) { return name.find('=') != std::string::npos; }))
      input_.fail_at(0, "found no header with all the columns that --columns names");
    const ColumnNames roles = roles_of(names);
    for (const Line& line : lines_)
      if (const char delimiter = delimiter_of_data(line, roles))
        return {{delimiter, false, names, roles}, line};
    fail("found no row with numbers in the columns that --columns names");
  }

  [[noreturn]] void fail_without_header() {
    if (lines_.empty()) fail("the file holds no table");
    const std::string advice =
        "; name them in order, as in --columns id,xmin,ymin,xmax,ymax or --columns x,y,r";
    if (delimiter_of_data(lines_[0], ColumnNames(4, "x")) != 0)
      input_.fail_at(lines_[0].number,
                     "the table has no header, so its columns could mean anything" + advice);
    fail("found no header with columns such as xmin,ymin,xmax,ymax or x,y,w,h or x,y,r in " +
         in_quotes(lines_[0].text) + " or below" + advice);
  }

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }

private:
  /// Names any limit that cut the search short.
  [[noreturn]] void fail(std::string cause) const {
    if (is_too_wide_) cause += fmt::format(" (a line is over the limit of {} columns)", limits::columns);
    if (lines_.size() > limits::lines_above_header || !input_.reaches_end())
      cause += fmt::format(" (within the limit of 1 MiB for a header, and of {} lines)",
                           limits::lines_above_header);
    input_.fail_at(lines_.empty() ? 0 : lines_[0].number, cause);
  }

  bool split(std::string_view text, char delimiter) {
    const Row::Status status = row_.split(text, input_.reaches_end(), delimiter);
    is_too_wide_ |= status == Row::Status::too_many_columns;
    return status == Row::Status::complete;
  }

  [[nodiscard]] std::size_t numbers_under(const ColumnNames& roles) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < std::min(roles.size(), row_.fields.size()); ++column)
      count += !roles[column].empty() &&
               (is_number(row_[column]) ||
                (names_a_list(roles[column]) && std::ranges::any_of(row_[column], is_digit)));
    return count;
  }

  /// The delimiter that puts the most numbers where `roles` wants them; 0 if none puts any there.
  char delimiter_of_data(const Line& line, const ColumnNames& roles) {
    std::size_t most = 0;
    char best = 0;
    for (const char delimiter : delimiters_for(line.text, "\t;|, ")) {
      if (line.text.starts_with("# ") || !split(line.onward, delimiter)) continue;
      const bool is_prose = delimiter == ' ' && row_.width() != roles.size() && !is_number(row_[0]);
      const std::size_t numbers = is_prose ? 0 : numbers_under(roles);
      if (numbers > most) best = delimiter;
      most = std::max(most, numbers);
    }
    return best;
  }

  bool is_data_under(const Header& header, const Line& line) {
    if (!split(line.onward, header.delimiter)) return false;
    if (header.is_comment && row_.fields.size() != header.width) return false;
    const bool may_be_prose = header.delimiter == ' ' && row_.width() != header.width;
    return numbers_under(header.roles) > (may_be_prose ? 1 : 0);
  }

  /// Those of `usual` that occur in the line, unless the delimiter is known.
  [[nodiscard]] std::string delimiters_for(std::string_view line, std::string usual) const {
    std::erase_if(usual, [&](char c) { return line.find(c) == std::string_view::npos; });
    return delimiter_ != 0 ? std::string{delimiter_} : usual;
  }

  std::optional<Header> as_header(const Line& line, const ColumnNames& choices, bool list_suffices) {
    const bool has_punctuation = line.text.find_first_of(",;|") != std::string_view::npos;
    std::optional<Header> best;
    std::ptrdiff_t best_score = 1;  // a shape takes two columns, or a list
    for (const char delimiter : delimiters_for(line.text, has_punctuation ? "\t;,|" : "\t ")) {
      // NumPy and gnuplot write the header as a comment; but in "#,x,y" the sign is a column's name.
      const bool is_comment =
          line.onward.starts_with('#') && (delimiter == ' ' || line.onward.find(delimiter) != 1);
      if (!split(line.onward.substr(is_comment), delimiter)) continue;
      ColumnNames names;
      for (const std::string_view field : row_.fields) names.push_back(to_utf8(trim(field)));
      const ColumnNames roles = roles_of(names, choices);
      const auto lists = list_suffices && delimiter != ' ' ? std::ranges::count_if(roles, names_a_list) : 0;
      const auto score = std::ssize(roles) - std::ranges::count(roles, "") + lists;
      if (score <= best_score) continue;
      best = {{delimiter, true, names, roles}, line, is_comment, row_.bytes + is_comment, row_.lines};
      best_score = score;
    }
    return best;
  }

  const Input& input_;
  char delimiter_;
  std::vector<Line> lines_;
  Row row_;  // the last line split
  bool is_too_wide_ = false;
};

Layout skip_header(Input& input, const ReadOptions& options, Recorder& recorder) {
  TableTop top(input, options);
  std::optional<TableTop::Header> header = top.find_header();
  if (options.columns.empty()) {
    if (!header) top.fail_without_header();
  } else if (options.prefer_header && header && match_geometry(header->roles).fault.empty()) {
    recorder.note(header->line.number,
                  "the file's own header is used; with --columns2 as well, each file gets its list");
  } else {
    header = top.find_header(options.columns);
    if (!header) header = top.impose_header(options.columns);
  }
  for (const TableTop::Line& line : top.lines())
    if (line.number < header->line.number && !line.text.starts_with('#'))
      recorder.tally("title", line.number, in_quotes(line.text) + " is skipped as a heading");
  input.skip(input.text().size() - header->line.onward.size() + header->bytes,
             header->line.number - input.line() + header->lines);
  return {header->delimiter, header->has_header, header->names, header->roles};
}

/// R leaves the column of row names out of its header. It shows by quoting them, and not the numbers.
void add_row_names(const Input& input, Layout& layout, Recorder& recorder) {
  Row row(true), as_written(false);
  row.split(input.text(), true, layout.delimiter);
  as_written.split(input.text(), true, layout.delimiter);
  const bool could_be_split_number =
      layout.delimiter == ',' && layout.roles[0].empty() && is_number(as_written[1]);
  if (!layout.has_header || row.width() != layout.width + 1 || !as_written[0].starts_with('"') ||
      could_be_split_number || std::ranges::none_of(as_written.fields, is_number))
    return;
  layout.names.insert(layout.names.begin(), columns_called(layout.names, "id").empty() ? "id" : "row");
  layout.roles.insert(layout.roles.begin(), "");
  ++layout.width;
  recorder.note(input.line(), "the header leaves out the first column, which is taken for R's row names");
}

void add_list(const Input& input, const ReadOptions& options, Layout& layout) {
  const auto list = std::ranges::find_if(layout.roles, names_a_list);
  if (list == layout.roles.end() || (!options.bbox && match_geometry(layout.roles).fault.empty())) return;
  layout.list = list - layout.roles.begin();
  if (!options.bbox)
    input.fail_at(0, "the column " + in_quotes(layout.names[layout.list]) +
                         " could be x,y,w,h or two corners; say which with --bbox xywh, xyxy or cxcywh");
  layout.roles.assign(layout.width, "");
  for (const char* const role : parts_of(*options.bbox)) {
    layout.names.push_back(fmt::format("{}'s {}", layout.names[layout.list], role));
    layout.roles.emplace_back(role);
  }
}

std::size_t find_label(const Input& input, const ColumnNames& names, const std::string& wanted,
                       bool required) {
  if (wanted.empty()) return no_column;
  const std::vector<std::size_t> columns = columns_called(names, trim(wanted));
  if (columns.size() > 1)
    input.fail_at(0, fmt::format("columns {} and {} are both called {}; rename one, or all with --columns",
                                 columns[0] + 1, columns[1] + 1, in_quotes(wanted)));
  if (columns.empty() && required)
    input.fail_at(0, "there is no column " + in_quotes(wanted) + "; the columns are " + in_quotes(names));
  return columns.empty() ? no_column : columns[0];
}

/// Sizes under names that mean nothing here would turn boxes into points, so beside points all are listed.
void note_unused(const Layout& layout, const ReadOptions& options, Recorder& recorder) {
  const Geometry& geometry = layout.geometry;
  const bool may_lack_size = geometry.columns.size() == geometry.dimensions && !geometry.in_degrees &&
                             options.columns.empty() && !options.radius;
  ColumnNames used, unused;
  for (std::size_t column = 0; column < layout.width; ++column) {
    const std::string& name = layout.names[column];
    const bool is_label = column == layout.id || column == layout.group || is_one_of(name, {"", "name", "z"});
    if (std::ranges::count(geometry.columns, column) != 0)
      used.push_back(name);
    else if (std::ranges::binary_search(geometry.left_out, column) || (may_lack_size && !is_label))
      unused.push_back(name);
  }
  if (unused.empty()) return;
  const std::string how =
      may_lack_size ? "records are read as points" : "shapes are read from " + in_quotes(used);
  recorder.note(0, fmt::format("the {}, without {}; --columns chooses others, as in --columns x,y,r=NAME",
                               how, in_quotes(unused)));
}

}  // namespace

bool has_usable_header(const Input& input, const ReadOptions& options) {
  const std::optional<TableTop::Header> header = TableTop(input, options).find_header();
  return header && match_geometry(header->roles).fault.empty();
}

Layout find_layout(Input& input, const ReadOptions& options, Recorder& recorder) {
  Layout layout = skip_header(input, options, recorder);
  const std::size_t header_line = input.line() - (input.line() > 1);
  add_row_names(input, layout, recorder);
  add_list(input, options, layout);
  const Geometry& geometry = layout.geometry = match_geometry(layout.roles, options.dimensions);
  if (!geometry.fault.empty() && !layout.has_header) input.fail_at(0, "in --columns, " + geometry.fault);
  if (!geometry.fault.empty())
    input.fail_at(
        header_line,
        geometry.fault + "; choose the columns to use, as in --columns x,y,r or --columns x=NAME,y=NAME");
  layout.id = find_label(input, layout.names, options.id, options.id_required);
  // The id column may label a total, so it matters even where no id is kept.
  if (layout.id == no_column && (options.keep_ids || columns_called(layout.names, "id").size() == 1))
    layout.id = find_label(input, layout.names, "id", false);
  layout.group = find_label(input, layout.names, options.group_by, true);
  if (!geometry.assumption.empty()) recorder.note(0, geometry.assumption);
  note_unused(layout, options, recorder);
  return layout;
}

}  // namespace abut::io
