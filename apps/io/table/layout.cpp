#include "io/table/layout.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "io/formats.hpp"
#include "io/table/column_names.hpp"
#include "io/table/numbers.hpp"
#include "io/table/row.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

using Names = std::vector<std::string>;

/// A line near the top of the file.
struct Line {
  std::string_view text;
  std::string_view onward;  // from its start to the end of the window
  std::size_t number;
};

struct Header {
  Line line;
  char delimiter;
  Names names;
  Names roles;  // for each column, the name that it is to be read by; empty if it is not geometry
  std::size_t bytes, lines;

  [[nodiscard]] std::size_t score() const {
    return roles.size() - static_cast<std::size_t>(std::ranges::count(roles, ""));
  }
};

bool is_number(std::string_view text) { return Readings(text).is_number(); }

/// The columns with that name exactly, or else in any letter case.
std::vector<std::size_t> columns_called(const Names& names, std::string_view wanted) {
  std::vector<std::size_t> exact, alike;
  for (std::size_t column = 0; column < names.size(); ++column)
    if (same_ignoring_case(names[column], wanted))
      (names[column] == wanted ? exact : alike).push_back(column);
  return exact.empty() ? alike : exact;
}

Names usual_roles(const Names& names) {
  const bool r_is_red = !columns_called(names, "g").empty() && !columns_called(names, "b").empty();
  Names roles;
  for (const std::string& name : names)
    roles.push_back(meaning_of(name) && !(r_is_red && same_ignoring_case(name, "r")) ? name : "");
  return roles;
}

/// The roles that a list of NAME and ROLE=NAME gives to a header; none, unless it has every NAME.
Names chosen_roles(const Names& names, const Names& choices) {
  Names roles(names.size());
  for (const std::string_view choice : choices) {
    const std::size_t equals = choice.find('=');
    const std::vector<std::size_t> columns = columns_called(names, trim(choice.substr(equals + 1)));
    if (columns.empty()) return {};
    for (const std::size_t column : columns) roles[column] = trim(choice.substr(0, equals));
  }
  return roles;
}

/// The first lines of a table, and the ways to read them.
class Top {
public:
  Top(const Input& input, const ReadOptions& options) : input_(input), delimiter_(options.delimiter) {
    std::string_view rest = input.text();
    for (std::size_t number = 1; !rest.empty() && lines_.size() <= limits::lines_above_header; ++number) {
      const std::string_view onward = rest, text = trim(take_line(rest));
      const bool is_excel_hint = text.starts_with("sep=") && text.size() <= 5;
      if (is_excel_hint && text.size() == 5 && delimiter_ == 0) delimiter_ = text[4];
      if (!text.empty() && !is_excel_hint && !text.starts_with("```"))
        lines_.push_back({text, onward, number});
    }
  }

  /// A title may mention x and y as well, so the header is the last such line above the numbers.
  std::optional<Header> find_header(const std::function<Names(const Names&)>& roles_of) {
    std::optional<Header> header;
    for (const Line& line : lines_) {
      if (header && line.number < header->line.number + header->lines) continue;
      if (header && is_data_under(*header, line)) break;
      std::optional<Header> next = as_header(line, roles_of);
      const bool is_remark = header && line.text.starts_with('#') && !header->line.text.starts_with('#');
      if (next && !is_remark) header = std::move(next);
    }
    return header;
  }

  /// The first line with numbers where `roles` wants them, and its delimiter.
  std::optional<std::pair<Line, char>> find_data(const Names& roles) {
    for (const Line& line : lines_) {
      if (line.text.starts_with("# ")) continue;
      std::pair<std::size_t, char> best{0, 0};
      for (const char delimiter : delimiters_for(line.text, "\t;|, ")) {
        if (!split(line.onward, delimiter)) continue;
        const bool is_prose = delimiter == ' ' && row_.width() != roles.size() && !is_number(row_[0]);
        if (!is_prose && numbers_under(roles) > best.first) best = {numbers_under(roles), delimiter};
      }
      if (best.first > 0) return {{line, best.second}};
    }
    return std::nullopt;
  }

  /// Why no header was found, and what to do.
  [[noreturn]] void fail_without_header() {
    if (lines_.empty()) input_.fail_at(0, "the file holds no table");
    const Line& first = lines_.front();
    if (!input_.reaches_end() && first.onward.find_first_of("\r\n") == std::string_view::npos)
      input_.fail_at(first.number, "the line is longer than the limit of 1 MiB for a header");
    if (const auto data = find_data(Names(4, "x")); data && data->first.number == first.number)
      input_.fail_at(first.number,
                     "the table has no header, so its columns could mean anything; name them in order, as in "
                     "--columns xmin,ymin,xmax,ymax or --columns id,x,y,r");
    input_.fail_at(
        first.number,
        fmt::format("found no header with columns such as xmin,ymin,xmax,ymax or x,y,w,h or x,y,r in {} "
                    "or below; name the columns in order, as in --columns id,xmin,ymin,xmax,ymax",
                    in_quotes(first.text)));
  }

  /// The last line above `line` that is not a comment.
  [[nodiscard]] const Line* line_above(const Line& line) const {
    const Line* found = nullptr;
    for (const Line& above : lines_)
      if (above.number < line.number && !above.text.starts_with('#')) found = &above;
    return found;
  }

private:
  bool split(std::string_view text, char delimiter) {
    return row_.split(text, input_.reaches_end(), delimiter) == Row::Status::complete;
  }

  [[nodiscard]] std::size_t numbers_under(const Names& roles) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < std::min(roles.size(), row_.fields().size()); ++column)
      count += !roles[column].empty() && is_number(row_[column]);
    return count;
  }

  bool is_data_under(const Header& header, const Line& line) {
    if (!split(line.onward, header.delimiter)) return false;
    const bool may_be_prose = header.delimiter == ' ' && row_.width() != header.names.size();
    return numbers_under(header.roles) > (may_be_prose ? 1 : 0);
  }

  /// Those of `usual` that occur in the line, unless the delimiter is known.
  [[nodiscard]] std::string delimiters_for(std::string_view line, std::string usual) const {
    if (delimiter_ != 0) return {delimiter_};
    std::erase_if(usual, [&](char c) { return line.find(c) == std::string_view::npos; });
    return usual;
  }

  std::optional<Header> as_header(const Line& line, const std::function<Names(const Names&)>& roles_of) {
    const bool has_punctuation = line.text.find_first_of(",;|") != std::string_view::npos;
    std::optional<Header> best;
    for (const char delimiter : delimiters_for(line.text, has_punctuation ? "\t;,|" : "\t ")) {
      // NumPy and gnuplot write the header as a comment; but in "#,x,y" the sign is a column's name.
      const bool is_comment =
          line.onward.starts_with('#') && (delimiter == ' ' || line.onward.find(delimiter) != 1);
      if (!split(line.onward.substr(is_comment), delimiter)) continue;
      Header header{line, delimiter, {}, {}, row_.bytes() + is_comment, row_.lines()};
      for (const std::string_view field : row_.fields()) header.names.push_back(to_utf8(trim(field)));
      header.roles = roles_of(header.names);
      if (header.score() > (best ? best->score() : 1)) best = std::move(header);
    }
    return best;
  }

  const Input& input_;
  char delimiter_;
  std::vector<Line> lines_;
  Row row_;
};

void skip_to(Input& input, const Line& line) {
  input.skip(input.text().size() - line.onward.size(), line.number - input.line());
}

Layout layout_from_header(Input& input, const Header& header, std::size_t dimensions) {
  Layout layout{header.delimiter, true, header.names, {}};
  try {
    layout.geometry = match_geometry(header.roles, dimensions);
  } catch (const ColumnError& error) {
    input.fail_at(
        header.line.number,
        fmt::format("{}; choose the columns to use, as in --columns x,y,r or --columns x=NAME,y=NAME",
                    error.what()));
  }
  skip_to(input, header.line);
  input.skip(header.bytes, header.lines);
  return layout;
}

Layout layout_from_list(Input& input, Top& top, const ReadOptions& options, Recorder& recorder) {
  const Names& names = options.columns;
  if (std::ranges::any_of(names, [](const std::string& name) { return name.find('=') != std::string::npos; }))
    input.fail_at(0, "found no header with all the columns that --columns names");
  Layout layout{',', false, names, {}};
  try {
    layout.geometry = match_geometry(usual_roles(names), options.dimensions);
  } catch (const ColumnError& error) {
    input.fail_at(0, fmt::format("in --columns, {}", error.what()));
  }

  const auto data = top.find_data(usual_roles(names));
  if (!data) input.fail("found no row with numbers in the columns that --columns names");
  if (const Line* const above = top.line_above(data->first))
    recorder.note(
        "title", above->number,
        fmt::format("{} is skipped as a heading, since --columns names the columns", in_quotes(above->text)));
  layout.delimiter = data->second;
  skip_to(input, data->first);
  return layout;
}

Layout find_columns(Input& input, const ReadOptions& options, Recorder& recorder) {
  Top top(input, options);
  const std::optional<Header> header = top.find_header(usual_roles);
  if (options.columns.empty()) {
    if (!header) top.fail_without_header();
    return layout_from_header(input, *header, options.dimensions);
  }
  if (options.prefer_header && header && !fault_in_columns(header->roles)) {
    recorder.note("header", header->line.number,
                  "the file's own header is used; with --columns2 as well, each file gets its list");
    return layout_from_header(input, *header, options.dimensions);
  }
  const auto chosen =
      top.find_header([&](const Names& names) { return chosen_roles(names, options.columns); });
  return chosen ? layout_from_header(input, *chosen, options.dimensions)
                : layout_from_list(input, top, options, recorder);
}

std::size_t find_label(const Input& input, const Names& names, const std::string& wanted, bool required) {
  if (wanted.empty()) return no_column;
  const std::vector<std::size_t> columns = columns_called(names, trim(wanted));
  if (columns.size() > 1)
    input.fail_at(0,
                  fmt::format("columns {} and {} are both called {}; rename one, or list new names for all "
                              "columns with --columns",
                              columns[0] + 1, columns[1] + 1, in_quotes(wanted)));
  if (columns.empty() && required)
    input.fail_at(
        0, fmt::format("there is no column {}; the columns are {}", in_quotes(wanted), in_quotes(names)));
  return columns.empty() ? no_column : columns[0];
}

/// Sizes under names that mean nothing here would otherwise turn boxes into points without a word.
void note_if_only_points(const Layout& layout, Recorder& recorder) {
  const Geometry& geometry = layout.geometry;
  if (geometry.axes[0].form != Geometry::Form::point || geometry.radius != no_column) return;
  Names unused;
  for (std::size_t column = 0; column < layout.names.size(); ++column) {
    const std::string& name = layout.names[column];
    const std::optional<Meaning> meaning = meaning_of(name);
    if (meaning && meaning->in_degrees) return;
    const bool is_label =
        column == layout.id || column == layout.group || is_one_of(name, {"", "id", "name"});
    const bool is_z = meaning && meaning->axis == 2;
    if (!is_label && !is_z && !std::ranges::binary_search(geometry.columns, column)) unused.push_back(name);
  }
  if (!unused.empty())
    recorder.note("points", 0,
                  fmt::format("the records are read as points, without {}; if they have a size, "
                              "name it, as in --columns x,y,r=NAME",
                              in_quotes(unused)));
}

}  // namespace

bool looks_like_table(const Input& input, const ReadOptions& options) {
  return !options.columns.empty() || Top(input, options).find_header(usual_roles).has_value();
}

Layout find_layout(Input& input, const ReadOptions& options, Recorder& recorder) {
  Layout layout = find_columns(input, options, recorder);
  layout.id = find_label(input, layout.names, options.id, options.id_required);
  if (layout.id == no_column && options.keep_ids) layout.id = find_label(input, layout.names, "id", false);
  layout.group = find_label(input, layout.names, options.group_by, true);
  for (const std::string& note : layout.geometry.notes) recorder.note(note, 0, note);
  if (options.columns.empty() && layout.geometry.notes.empty()) note_if_only_points(layout, recorder);
  return layout;
}

}  // namespace abut::io
