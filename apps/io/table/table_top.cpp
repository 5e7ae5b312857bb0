#include "io/table/table_top.hpp"

#include <fmt/format.h>

#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

bool is_number(std::string_view text) { return Readings(text).is_number(); }

}  // namespace

TableTop::TableTop(const Input& input, char delimiter) : input_(input), delimiter_(delimiter) {
  std::string_view rest = input.text();
  for (std::size_t number = 1; !rest.empty() && lines_.size() <= limits::lines_above_header; ++number) {
    const std::string_view onward = rest, text = trim(take_line(rest));
    const bool is_excel_hint = text.starts_with("sep=") && text.size() <= 5;
    if (is_excel_hint && text.size() == 5 && delimiter_ == 0) delimiter_ = text[4];
    if (!text.empty() && !is_excel_hint && !text.starts_with("```")) lines_.push_back({text, onward, number});
  }
}

std::optional<Header> TableTop::find_header(const RolesOf& roles_of) {
  std::optional<Header> header;
  for (const Line& line : lines_) {
    if (header && line.number < header->line.number + header->lines) continue;
    const bool is_comment = line.text.starts_with('#'), under_comment = header && header->is_comment;
    if (header && is_data_under(*header, line)) break;
    // A comment may merely mention the columns: it is the header only if it fits the data.
    if (under_comment && !is_comment && delimiter_of_data(line, header->roles) != 0) header.reset();
    std::optional<Header> next = as_header(line, roles_of);
    if (next && (!header || !is_comment || under_comment)) header = std::move(next);
  }
  return header;
}

std::optional<std::pair<Line, char>> TableTop::find_data(const ColumnNames& roles) {
  for (const Line& line : lines_) {
    if (const char delimiter = delimiter_of_data(line, roles)) return {{line, delimiter}};
  }
  return std::nullopt;
}

void TableTop::fail_without_header() {
  if (lines_.empty()) input_.fail_at(0, "the file holds no table");
  const Line& first = lines_.front();
  if (!input_.reaches_end() && first.onward.find_first_of("\r\n") == std::string_view::npos)
    input_.fail_at(first.number, "the line is longer than the limit of 1 MiB for a header");
  if (delimiter_of_data(first, ColumnNames(4, "x")) != 0)
    input_.fail_at(first.number,
                   "the table has no header, so its columns could mean anything; name them in order, as in "
                   "--columns xmin,ymin,xmax,ymax or --columns id,x,y,r");
  input_.fail_at(
      first.number,
      fmt::format("found no header with columns such as xmin,ymin,xmax,ymax or x,y,w,h or x,y,r in {} "
                  "or below; name the columns in order, as in --columns id,xmin,ymin,xmax,ymax",
                  in_quotes(first.text)));
}

const Line* TableTop::line_above(const Line& line) const {
  const Line* found = nullptr;
  for (const Line& above : lines_)
    if (above.number < line.number && !above.text.starts_with('#')) found = &above;
  return found;
}

bool TableTop::split(std::string_view text, char delimiter) {
  return row_.split(text, input_.reaches_end(), delimiter) == Row::Status::complete;
}

std::size_t TableTop::numbers_under(const ColumnNames& roles) const {
  std::size_t count = 0;
  for (std::size_t column = 0; column < std::min(roles.size(), row_.fields().size()); ++column)
    count += !roles[column].empty() && is_number(row_[column]);
  return count;
}

/// The delimiter that puts the most numbers where `roles` wants them; 0 if none puts any there.
char TableTop::delimiter_of_data(const Line& line, const ColumnNames& roles) {
  if (line.text.starts_with("# ")) return 0;
  std::size_t most = 0;
  char best = 0;
  for (const char delimiter : delimiters_for(line.text, "\t;|, ")) {
    if (!split(line.onward, delimiter)) continue;
    const bool is_prose = delimiter == ' ' && row_.width() != roles.size() && !is_number(row_[0]);
    const std::size_t numbers = is_prose ? 0 : numbers_under(roles);
    if (numbers > most) best = delimiter;
    most = std::max(most, numbers);
  }
  return best;
}

bool TableTop::is_data_under(const Header& header, const Line& line) {
  if (!split(line.onward, header.delimiter)) return false;
  if (header.is_comment && row_.fields().size() != header.names.size()) return false;
  const bool may_be_prose = header.delimiter == ' ' && row_.width() != header.names.size();
  return numbers_under(header.roles) > (may_be_prose ? 1 : 0);
}

/// Those of `usual` that occur in the line, unless the delimiter is known.
std::string TableTop::delimiters_for(std::string_view line, std::string usual) const {
  if (delimiter_ != 0) return {delimiter_};
  std::erase_if(usual, [&](char c) { return line.find(c) == std::string_view::npos; });
  return usual;
}

std::optional<Header> TableTop::as_header(const Line& line, const RolesOf& roles_of) {
  const bool has_punctuation = line.text.find_first_of(",;|") != std::string_view::npos;
  std::optional<Header> best;
  for (const char delimiter : delimiters_for(line.text, has_punctuation ? "\t;,|" : "\t ")) {
    // NumPy and gnuplot write the header as a comment; but in "#,x,y" the sign is a column's name.
    const bool is_comment =
        line.onward.starts_with('#') && (delimiter == ' ' || line.onward.find(delimiter) != 1);
    if (!split(line.onward.substr(is_comment), delimiter)) continue;
    Header header{line, delimiter, {}, {}, row_.bytes() + is_comment, row_.lines(), is_comment};
    for (const std::string_view field : row_.fields()) header.names.push_back(to_utf8(trim(field)));
    header.roles = roles_of(header.names);
    if (header.score() > (best ? best->score() : 1)) best = std::move(header);
  }
  return best;
}

}  // namespace abut::io
