#include "io/table/layout.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/table/column_names.hpp"
#include "io/table/table_top.hpp"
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

ColumnNames usual_roles(const ColumnNames& names) {
  const bool r_is_red = !columns_called(names, "g").empty() && !columns_called(names, "b").empty();
  ColumnNames roles;
  for (const std::string& name : names)
    roles.push_back(meaning_of(name) && !(r_is_red && same_ignoring_case(name, "r")) ? name : "");
  return roles;
}

/// The roles that a list of NAME and ROLE=NAME gives to a header; none, unless it has every NAME.
ColumnNames chosen_roles(const ColumnNames& names, const ColumnNames& choices) {
  ColumnNames roles(names.size());
  for (const std::string_view choice : choices) {
    const std::size_t equals = choice.find('=');
    const std::vector<std::size_t> columns = columns_called(names, trim(choice.substr(equals + 1)));
    if (columns.empty()) return {};
    for (const std::size_t column : columns) roles[column] = trim(choice.substr(0, equals));
  }
  return roles;
}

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

Layout layout_from_list(Input& input, TableTop& top, const ReadOptions& options, Recorder& recorder) {
  const ColumnNames& names = options.columns;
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
  TableTop top(input, options.delimiter);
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
      top.find_header([&](const ColumnNames& names) { return chosen_roles(names, options.columns); });
  return chosen ? layout_from_header(input, *chosen, options.dimensions)
                : layout_from_list(input, top, options, recorder);
}

std::size_t find_label(const Input& input, const ColumnNames& names, const std::string& wanted,
                       bool required) {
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
  ColumnNames unused;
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
  return !options.columns.empty() || TableTop(input, options.delimiter).find_header(usual_roles).has_value();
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
