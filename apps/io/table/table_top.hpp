// The first lines of a table: titles, comments, perhaps a header, and the first rows of data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/input.hpp"
#include "io/table/row.hpp"

namespace abut::io {

using ColumnNames = std::vector<std::string>;

/// A line near the top of the file.
struct Line {
  std::string_view text;
  std::string_view onward;  // from its start to the end of the window
  std::size_t number;
};

struct Header {
  Line line;
  char delimiter;
  ColumnNames names;
  ColumnNames roles;  // for each column, the name that it is to be read by; empty if it is not geometry
  std::size_t bytes, lines;
  bool is_comment;

  [[nodiscard]] std::size_t score() const {
    return roles.size() - static_cast<std::size_t>(std::ranges::count(roles, ""));
  }
};

class TableTop {
public:
  /// Gives each column the name that it is to be read by, or "" if it is not geometry.
  using RolesOf = std::function<ColumnNames(const ColumnNames&)>;

  /// Looks at `input`'s first window. `delimiter` is 0 if unknown.
  TableTop(const Input& input, char delimiter);

  /// A title may mention x and y as well, so the header is the last such line above the numbers.
  std::optional<Header> find_header(const RolesOf& roles_of);

  /// The first line with numbers where `roles` wants them, and its delimiter.
  std::optional<std::pair<Line, char>> find_data(const ColumnNames& roles);

  /// The last line above `line` that is not a comment, or null.
  [[nodiscard]] const Line* line_above(const Line& line) const;

  /// Says why no header was found, and what to do.
  [[noreturn]] void fail_without_header();

private:
  std::optional<Header> as_header(const Line& line, const RolesOf& roles_of);
  bool is_data_under(const Header& header, const Line& line);
  char delimiter_of_data(const Line& line, const ColumnNames& roles);
  [[nodiscard]] std::string delimiters_for(std::string_view line, std::string usual) const;
  bool split(std::string_view text, char delimiter);
  [[nodiscard]] std::size_t numbers_under(const ColumnNames& roles) const;

  const Input& input_;
  char delimiter_;
  std::vector<Line> lines_;
  Row row_;  // the last line split
};

}  // namespace abut::io
