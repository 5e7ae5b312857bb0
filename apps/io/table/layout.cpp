#include "io/table/layout.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/numbers.hpp"
#include "io/table/row.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

using columns::Meaning;
using columns::Names;
using columns::Part;

bool names_a_list(std::string_view name) { return columns::meaning_of(name).part == Part::list; }

/// Whether it is a place, a size or a list, and so speaks for its line being a header.
bool gives_a_shape(const Meaning& meaning) {
  return meaning.part != Part::nothing && meaning.part != Part::delta &&
         (meaning.part <= Part::diameter || meaning.part == Part::list);
}

/// The columns with that name exactly, or else in any letter case.
std::vector<std::size_t> columns_called(const Names& names, std::string_view wanted) {
  std::vector<std::size_t> exact, alike;
  for (std::size_t column = 0; column < names.size(); ++column)
    if (same_ignoring_case(names[column], wanted))
      (names[column] == wanted ? exact : alike).push_back(column);
  return exact.empty() ? alike : exact;
}

/// Whoever lists width, height and depth in that order has said which is which, whatever their order in the
/// file.
bool settles_sizes(const Names& choices) {
  std::size_t last_axis = 0;
  for (const std::string& choice : choices) {
    const Meaning meaning = columns::meaning_of(choice.substr(0, choice.find('=')));
    if (meaning.part == Part::length) return false;
    if (meaning.part != Part::named_size || contains(choice, "=")) continue;
    if (meaning.axis == 1 && last_axis == 2) return false;
    last_axis = meaning.axis;
  }
  return true;
}

/// The roles that a list of NAME and ROLE=NAME gives to a header: none, unless it has every NAME. An empty
/// list gives the usual ones.
Names roles_of(const Names& names, const Names& choices = {}) {
  Names roles(names.size());
  if (choices.empty()) {
    const std::vector<Meaning> meanings = columns::meanings_of(names);
    for (std::size_t column = 0; column < names.size(); ++column)
      if (meanings[column].part != Part::nothing) roles[column] = names[column];
  }
  const bool sizes_are_settled = settles_sizes(choices);
  for (const std::string_view choice : choices) {
    const std::size_t equals = choice.find('=');
    const std::vector<std::size_t> called = columns_called(names, trim(choice.substr(equals + 1)));
    if (called.empty()) return {};
    std::string role(trim(choice.substr(0, equals)));
    if (const Meaning meaning = columns::meaning_of(role);
        sizes_are_settled && meaning.part == Part::named_size)
      role = fmt::format("size_{} ({})", "xyz"[meaning.axis], columns::stated_unit(role));
    for (const std::size_t column : called) roles[column] = role;
  }
  return roles;
}

Geometry geometry_of(const Names& roles, const ReadOptions& options, std::size_t dimensions = 2) {
  return columns::match_geometry(roles, dimensions,
                                 options.radius ? columns::Expect::centers : columns::Expect::anything);
}

/// Whether a line names the same geometry as the one above, as X does under POSITION_X.
bool are_synonyms(const Names& above, const Names& below) {
  const auto same = [](const Meaning& a, const Meaning& b) {
    return gives_a_shape(a) ? a.part == b.part && a.axis == b.axis : !gives_a_shape(b);
  };
  return std::ranges::equal(columns::meanings_of(above), columns::meanings_of(below), same);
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
  std::optional<Header> find_header(const Names& choices = {}) {
    const std::optional<Header> header = last_header(choices, /*list_suffices=*/false);
    return header ? header : last_header(choices, /*list_suffices=*/true);
  }

  /// A title may mention x and y as well, so the header is the last such line above the numbers.
  std::optional<Header> last_header(const Names& choices, bool list_suffices) {
    std::optional<Header> header;
    for (const Line& line : lines_) {
      if (header && line.number < header->line.number + header->lines) continue;
      const bool is_comment = line.text.starts_with('#'), under_comment = header && header->is_comment;
      if (header && is_data_under(*header, line)) break;
      // A comment may merely mention the columns: it is the header only if it fits the data.
      if (under_comment && !is_comment && delimiter_of_data(line, header->roles) != 0) header.reset();
      std::optional<Header> next = as_header(line, choices, list_suffices);
      if (!next || (header && is_comment && !under_comment)) continue;
      if (header && !under_comment && next->delimiter == header->delimiter &&
          are_synonyms(header->names, next->names))
        header->synonyms.push_back(next->names);
      else
        header = std::move(next);
    }
    return header;
  }

  /// A header of no length, above the first line with numbers where `names` wants them.
  Header impose_header(const Names& names) {
    if (std::ranges::any_of(names, [](std::string_view name) { return name.find('=') != std::string::npos; }))
      input_.fail_at(0, "found no header with all the columns that --columns names");
    const Names roles = roles_of(names);
    for (const Line& line : lines_)
      if (const char delimiter = delimiter_of_data(line, roles))
        return {{delimiter, false, names, roles}, line};
    fail("found no row with numbers in the columns that --columns names");
  }

  [[noreturn]] void fail_without_header() {
    if (lines_.empty()) fail("the file holds no table");
    const std::string advice =
        "; name them in order, as in --columns id,xmin,ymin,xmax,ymax or --columns x,y,r";
    if (delimiter_of_data(lines_[0], Names(4, "x")) != 0)
      input_.fail_at(lines_[0].number,
                     "the table has no header, so its columns could mean anything" + advice);
    fail("found no header with columns such as xmin,ymin,xmax,ymax or x,y,w,h or x,y,r in " +
         in_quotes(lines_[0].text) +
         " or below; say which column is which, as in --columns xmin=NAME,ymin=NAME,xmax=NAME,ymax=NAME or "
         "--columns x=NAME,y=NAME,r=NAME, or name them all in order, as in --columns id,_,x,y,r");
  }

  /// Notes the titles above a header. A record there, as sorting a file leaves it, must not pass for one.
  void skip_titles(const Header& header, Recorder& recorder) {
    const Geometry geometry = columns::match_geometry(header.roles, 2);
    const auto is_number_in = [&](std::size_t column) { return is_number(row_[column]); };
    for (const Line& line : lines_) {
      if (line.number >= header.line.number || line.text.starts_with('#')) continue;
      if (geometry.fault.empty() && split(line.onward, header.delimiter) && row_.width() <= header.width &&
          std::ranges::all_of(geometry.columns, is_number_in))
        input_.fail_at(
            line.number,
            fmt::format("this looks like a record, but the header is below it, on line {}; move the "
                        "header up, or start this line with # if it is a title",
                        header.line.number));
      recorder.tally("title", line.number, in_quotes(line.text) + " is skipped as a heading");
    }
  }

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

  [[nodiscard]] std::size_t numbers_under(const Names& roles) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < std::min(roles.size(), row_.fields.size()); ++column)
      count += !roles[column].empty() &&
               (is_number(row_[column]) ||
                (names_a_list(roles[column]) && std::ranges::any_of(row_[column], is_digit)));
    return count;
  }

  /// The delimiter that puts the most numbers where `roles` wants them; 0 if none puts any there.
  char delimiter_of_data(const Line& line, const Names& roles) {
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

  std::optional<Header> as_header(const Line& line, const Names& choices, bool list_suffices) {
    const bool has_punctuation = line.text.find_first_of(",;|") != std::string_view::npos;
    std::optional<Header> best;
    std::ptrdiff_t best_score = 1;  // a shape takes two columns, or a list
    for (const char delimiter : delimiters_for(line.text, has_punctuation ? "\t;,|" : "\t ")) {
      // NumPy and gnuplot write the header as a comment; but in "#,x,y" the sign is a column's name.
      const bool is_comment =
          line.onward.starts_with('#') && (delimiter == ' ' || line.onward.find(delimiter) != 1);
      if (!split(line.onward.substr(is_comment), delimiter)) continue;
      Names names;
      for (const std::string_view field : row_.fields) names.emplace_back(trim(field));
      const Names roles = roles_of(names, choices);
      const auto lists = list_suffices && delimiter != ' ' ? std::ranges::count_if(roles, names_a_list) : 0;
      const auto score = lists + std::ranges::count_if(columns::meanings_of(roles), gives_a_shape);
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
  } else {
    const std::optional<TableTop::Header> chosen = top.find_header(options.columns);
    const Geometry own = geometry_of(header ? header->roles : Names(), options, options.dimensions);
    if (options.prefer_header && header && geometry_of(header->roles, options).fault.empty() &&
        (own.angles.empty() || !chosen)) {
      if (chosen && geometry_of(chosen->roles, options, options.dimensions).columns != own.columns)
        recorder.dataset().columns = Dataset::Columns::overruled;
    } else {
      header = chosen ? *chosen : top.impose_header(options.columns);
      recorder.dataset().columns = Dataset::Columns::used;
    }
  }
  top.skip_titles(*header, recorder);
  input.skip(input.text().size() - header->line.onward.size() + header->bytes,
             header->line.number - input.line() + header->lines);
  return {header->delimiter, header->has_header, header->names, header->roles, header->synonyms};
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
  layout.synonyms.clear();
  ++layout.width;
  recorder.note(input.line(), "the header leaves out the first column, which is taken for R's row names");
}

void add_list(const Input& input, const ReadOptions& options, Layout& layout) {
  const auto list = std::ranges::find_if(layout.roles, names_a_list);
  if (list == layout.roles.end()) return;
  const std::size_t column = list - layout.roles.begin();
  // Beside other geometry, "box" may be a label. But a point beside four numbers may be just their centre.
  if (const Geometry other = geometry_of(layout.roles, options); !options.bbox && other.fault.empty()) {
    Row row(true);
    row.split(input.text(), true, layout.delimiter);
    const bool is_point = other.columns.size() == other.dimensions && !options.radius;
    if (!is_point || std::ranges::count_if(row[column], is_digit) < 4 ||
        row[column].find_first_of(", ") == std::string_view::npos)
      return;
  }
  layout.list = column;
  if (!options.bbox)
    input.fail_at(0, "the column " + in_quotes(layout.names[layout.list]) +
                         " could be x,y,w,h or two corners; say which with --bbox xywh, xyxy or cxcywh");
  layout.roles.assign(layout.width, "");
  for (const char* const role : parts_of(*options.bbox)) {
    layout.names.push_back(fmt::format("{}'s {}", layout.names[layout.list], role));
    layout.roles.emplace_back(role);
  }
}

std::size_t find_label(const Input& input, const Layout& layout, const std::string& wanted, bool required) {
  if (wanted.empty()) return no_column;
  const Names& names = layout.names;
  std::vector<std::size_t> columns = columns_called(names, trim(wanted));
  for (const Names& synonyms : layout.synonyms)
    if (columns.empty()) columns = columns_called(synonyms, trim(wanted));
  if (columns.size() > 1)
    input.fail_at(0, fmt::format("columns {} and {} are both called {}; rename one, or all with --columns",
                                 columns[0] + 1, columns[1] + 1, in_quotes(wanted)));
  if (columns.empty() && required)
    input.fail_at(0, "there is no column " + in_quotes(wanted) + "; the columns are " + in_quotes(names));
  return columns.empty() ? no_column : columns[0];
}

/// A name that is not UTF-8 does no harm, unless it would be geometry but for its unit, as "r_µm" is.
void check_encoding(const Input& input, const Layout& layout, std::size_t line) {
  for (std::size_t column = 0; column < layout.width; ++column) {
    const std::string_view name = layout.names[column];
    if (is_utf8(name)) continue;
    const std::string_view start(name.begin(),
                                 std::ranges::find_if(name, [](char c) { return byte(c) >= 0x80; }));
    const bool is_whole = !start.empty() && (!is_letter(start.back()) || name.substr(start.size()) == "\xA0");
    if (is_whole && gives_a_shape(columns::meaning_of(start)))
      input.fail_at(line, "the name " + in_quotes(name) + " is not valid text");
  }
}

/// The --columns that keeps the table's positions, and leaves its sizes to be filled in.
std::string columns_with_sizes(const Layout& layout) {
  std::string positions, sizes;
  const std::vector<Meaning> meanings = columns::meanings_of(layout.roles);
  for (std::size_t column = 0; column < meanings.size(); ++column) {
    if (meanings[column].part == Part::nothing || meanings[column].part > Part::center) continue;
    positions += printable(layout.names[column], 60) + ',';
    sizes += fmt::format("size_{}=NAME,", "xyz"[meanings[column].axis]);
  }
  return positions + sizes.substr(0, sizes.size() - 1);
}

/// Sizes under names that mean nothing here would turn boxes into points, so beside points all are listed.
void note_unused(const Layout& layout, const ReadOptions& options, Recorder& recorder) {
  const Geometry& geometry = layout.geometry;
  const bool may_lack_size = geometry.columns.size() == geometry.dimensions && !geometry.in_degrees &&
                             options.columns.empty() && !options.radius;
  Names used, unused;
  for (std::size_t column = 0; column < layout.width; ++column) {
    const std::string& name = layout.names[column];
    const bool is_label =
        std::ranges::count(layout.labels, column) != 0 || is_one_of(name, {"", "name", "z"});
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
  return header && geometry_of(header->roles, options).fault.empty();
}

std::string Layout::used_names() const {
  std::string text;
  for (const std::size_t column : geometry.columns) text += ',' + printable(names[column], 60);
  return contains(text, " ") ? '"' + text.substr(1) + '"' : text.substr(1);
}

Layout find_layout(Input& input, const ReadOptions& options, Recorder& recorder) {
  Layout layout = skip_header(input, options, recorder);
  const std::size_t header_line = input.line() - (input.line() > 1);
  add_row_names(input, layout, recorder);
  check_encoding(input, layout, header_line);
  add_list(input, options, layout);
  const Geometry& geometry = layout.geometry = geometry_of(layout.roles, options, options.dimensions);
  if (!geometry.fault.empty()) {
    const bool lies_in_z = geometry_of(layout.roles, options).fault.empty();
    const std::string advice =
        lies_in_z && options.dimensions == 3 ? ", which --dim 3 needs"
        : contains(geometry.fault, "size_x") ? ", as in --columns " + columns_with_sizes(layout)
        : lies_in_z                          ? "; --dim 2 ignores z, and --columns chooses the columns to use"
                    : "; choose the columns to use, as in --columns x,y,r or --columns x=NAME,y=NAME,r=NAME";
    const std::string fault = printable(geometry.fault, std::string::npos);
    input.fail_at(layout.has_header ? header_line : 0,
                  (layout.has_header ? "" : "in --columns, ") + fault + advice);
  }
  for (std::size_t k = 0; k < recorder.label_names().size(); ++k)
    layout.labels.push_back(find_label(input, layout, recorder.label_names()[k], recorder.requires_label(k)));
  // The id column may label a total, so it matters even where no id is kept.
  if (layout.labels[0] == no_column && (options.keep_ids || columns_called(layout.names, "id").size() == 1))
    layout.labels[0] = find_label(input, layout, "id", false);
  for (layout.named_width = layout.width;
       layout.named_width > 1 && layout.names[layout.named_width - 1].empty();)
    --layout.named_width;
  for (const std::string& name : layout.names)
    if (std::ranges::any_of(names_of_an_image, [&](auto known) { return same_ignoring_case(name, known); }))
      recorder.dataset().image_column = name;
  note_unused(layout, options, recorder);
  return layout;
}

}  // namespace abut::io
