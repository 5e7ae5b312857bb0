#include "io/foreign.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "io/dataset.hpp"
#include "io/numbers.hpp"
#include "io/table/row.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start, what, way;
};

constexpr std::string_view by_ogr2ogr = "convert it, as in: ogr2ogr -f GeoJSON out.geojson FILE";

constexpr auto signatures = std::to_array<Signature>({
    {"PK\3\4", "a workbook or a zip archive", "save the sheet as CSV, or unpack the archive"},
    {"\xD0\xCF\x11\xE0", "a workbook", "save the sheet as CSV"},
    {"\x1F\x8B", "compressed data", "unpack it, as in: gzip -dc FILE | abut pairs -"},
    {"\0\0\x27\x0A"sv, "a Shapefile", by_ogr2ogr},
    {"SQLite format 3", "a GeoPackage or another SQLite database", by_ogr2ogr},
    {"PAR1\x15", "Parquet",
     "convert it, as in: python3 -c \"import pandas; pandas.read_parquet('FILE').to_csv('out.csv')\""},
});

bool is_count(std::string_view line) {
  return !trim(line).empty() && std::ranges::all_of(trim(line), is_digit);
}

bool is_xyz_atom(std::string_view line) {
  // A comment may hold numbers too, as in Lattice="4 0 0 0 4 0 0 0 4".
  if (take_word(line).find_first_of("=:") != std::string_view::npos) return false;
  return std::ranges::all_of(std::array{take_word(line), take_word(line), take_word(line)}, is_number);
}

/// Its fields have fixed widths, and may run together.
bool is_gro_atom(std::string_view line) {
  return line.size() >= 44 && is_count(line.substr(0, 5)) && is_count(line.substr(15, 5)) && line[24] == '.';
}

bool needs_no_quotes(char c) {
  return is_letter(c) || is_digit(c) || "._/-"sv.find(c) != std::string_view::npos;
}

/// In `way`, FILE stands for the file.
std::string advice_on(std::string_view what, std::string_view way, std::string_view file_name) {
  std::string text(way);
  if (std::ranges::all_of(file_name, needs_no_quotes))
    for (std::size_t at = 0; (at = text.find("FILE", at)) != std::string::npos; at += file_name.size())
      text.replace(at, 4, file_name);
  return fmt::format("this is {}, which abut does not read; {}", what, text);
}

std::vector<double> numbers_in(std::string_view words) {
  std::vector<double> numbers;
  while (const std::optional<double> number = parse_plain_number(take_word(words), '.'))
    numbers.push_back(*number);
  return numbers;
}

/// What follows the first `marker` in `text`; empty if there is none.
std::string_view text_after(std::string_view text, std::string_view marker) {
  return contains(text, marker) ? text.substr(text.find(marker) + marker.size()) : "";
}

/// The flag for a cell, with a space before it; empty if no axis wraps.
std::string period_flag(std::array<Point, 3> vectors, std::array<bool, 3> wraps, std::size_t dimensions) {
  std::string lengths, all;
  bool is_skewed = false;
  for (std::size_t k = 0; k < dimensions; ++k) {
    if (!wraps[k]) vectors[k] = {};
    lengths += fmt::format(",{}", vectors[k][k]);
    for (std::size_t d = 0; d < dimensions; ++d) {
      all += fmt::format(",{}", vectors[k][d]);
      is_skewed |= d == k ? vectors[k][d] < 0 : vectors[k][d] != 0;
    }
  }
  return vectors == std::array<Point, 3>{} ? "" : " --period=" + (is_skewed ? all : lengths).substr(1);
}

/// Each of the three lines under BOX BOUNDS is a vector and an origin, or two bounds and perhaps a tilt.
std::string period_of_dump(std::string_view text, std::size_t dimensions) {
  text = text_after(text, "ITEM: BOX BOUNDS");
  std::string_view flags = take_line(text);
  const bool has_vectors = contains(flags, "abc");
  std::vector<bool> wraps;
  for (std::string_view word; !(word = take_word(flags)).empty();)
    if (word.size() == 2 && contains("pfsm", word.substr(0, 1))) wraps.push_back(word == "pp");
  wraps.resize(3);
  std::array<Point, 3> rows{};
  for (Point& row : rows) {
    const std::vector<double> numbers = numbers_in(take_line(text));
    std::copy_n(numbers.begin(), std::min(numbers.size(), row.size()), row.begin());
  }
  if (!has_vectors) {
    // The bounds are those of the box around the tilted cell.
    const double xy = rows[0][2], xz = rows[1][2], yz = rows[2][2];
    const auto length = [&](std::size_t d, double tilt) {
      return decimal_sum(decimal_sum(rows[d][1], -rows[d][0]), -tilt);
    };
    rows = {{{length(0, decimal_sum(std::abs(xy), std::abs(xz))), 0, 0},
             {xy, length(1, std::abs(yz)), 0},
             {xz, yz, length(2, 0)}}};
  }
  return period_flag(rows, {wraps[0], wraps[1], wraps[2]}, dimensions);
}

/// Extended XYZ has its cell in the comment. Without "pbc", every axis wraps.
std::string period_of_xyz(std::string_view comment) {
  const auto value_of = [&](std::string_view key) {
    const std::string_view rest = text_after(comment, key);
    return rest.substr(0, rest.find('"'));
  };
  const std::vector<double> numbers = numbers_in(value_of("Lattice=\""));
  if (numbers.size() != 9) return "";
  std::array<Point, 3> vectors{};
  for (std::size_t i = 0; i < numbers.size(); ++i) vectors[i / 3][i % 3] = numbers[i];
  std::array<bool, 3> wraps{};
  std::string_view flags = value_of("pbc=\"");
  for (bool& axis : wraps) axis = !is_one_of(take_word(flags), {"f", "false", "0"});
  return period_flag(vectors, wraps, 3);
}

std::string way_for_dump(std::string_view text) {
  std::string_view atoms = text_after(text, "ITEM: ATOMS");
  const std::string names = std::string(take_line(atoms)) + ' ';
  if (contains(names, " x ") && contains(names, " y "))
    return "for its first frame, with --radius R if it has no radii: "
           R"(awk '/^ITEM:/ { if (atoms) exit; atoms = sub(/^ITEM: ATOMS /, "") } atoms' FILE | abut pairs -)" +
           period_of_dump(text, contains(names, " z ") ? 3 : 2);
  return "for its first frame, with the Python package ASE: python3 -c \"import ase.io; "
         "[print(*p) for p in ase.io.read('FILE', 0, 'lammps-dump-text').positions]\""
         " | abut pairs - --columns x,y,z" +
         period_of_dump(text, 3) + " --radius R";
}

/// The cell follows the atoms, perhaps beyond what has been loaded, and its diagonal comes first.
constexpr std::string_view way_for_gro =
    "for its first frame: awk 'NR == 2 { n = $1 + 2 } NR > 2 && NR <= n { print substr($0, 21, 8), "
    "substr($0, 29, 8), substr($0, 37, 8) }' FILE | abut pairs - --columns x,y,z --period=$(awk -v OFS=, "
    "'NR == 2 { n = $1 + 3 } NR == n { print $1, $4 + 0, $5 + 0, $6 + 0, $2, $7 + 0, $8 + 0, $9 + 0, $3 }' "
    "FILE)"
    " --radius R";

/// Whether a cell in the first rows is WKT of one of those types.
bool holds_wkt_of(std::string_view text, std::initializer_list<std::string_view> types) {
  constexpr std::size_t bytes_looked_at = 1 << 16;
  text = text.substr(0, bytes_looked_at);
  for (std::size_t at = text.find('('); at != std::string_view::npos; at = text.find('(', at + 1)) {
    std::string_view cell = text.substr(0, at);
    cell.remove_prefix(cell.find_last_of(",;|\t\"\r\n(") + 1);
    if (!is_one_of(take_word(cell), types) || !is_one_of(trim(cell), {"", "z", "m", "zm"})) continue;
    std::string_view position = text.substr(std::min(text.find_first_not_of("( ", at), text.size()));
    if (parse_plain_number(take_word(position), '.') && !position.empty()) return true;
  }
  return false;
}

/// The header's name for the first cell of WKT, or else GDAL's patterns for the usual names.
std::string wkt_column(std::string_view text) {
  constexpr int rows_looked_at = 100;
  Row header(true), row(true);
  for (const char delimiter : {'\t', ',', ';', '|'}) {
    header.split(text, true, delimiter);
    std::string_view rest = text.substr(header.bytes);
    for (int i = 0; i < rows_looked_at && header.fields.size() > 1; ++i, rest.remove_prefix(row.bytes)) {
      row.split(rest, true, delimiter);
      const std::string_view name = header[std::ranges::find_if(row.fields, holds_wkt) - row.fields.begin()];
      const auto is_safe = [](char c) { return c == ' ' || needs_no_quotes(c); };
      if (std::ranges::any_of(row.fields, holds_wkt) && !name.empty() && std::ranges::all_of(name, is_safe))
        return std::string(name);
    }
  }
  return "*wkt*,*geom*,*shape*";
}

}  // namespace

std::string advice_on_binary(std::string_view bytes, std::string_view file_name) {
  for (const Signature& signature : signatures)
    if (bytes.starts_with(signature.start)) return advice_on(signature.what, signature.way, file_name);
  return "";
}

std::string advice_on_text(std::string_view text, std::string_view file_name) {
  if (trim(text).starts_with("ITEM: ")) return advice_on("a LAMMPS dump", way_for_dump(text), file_name);
  const std::string_view first = take_line(text), second = take_line(text), third = take_line(text);
  if (is_count(second) && is_gro_atom(third)) return advice_on("a GROMACS GRO file", way_for_gro, file_name);
  if (!is_count(first) || is_xyz_atom(second) || !is_xyz_atom(third)) return "";
  return advice_on(
      "an XYZ file of atoms",
      "for its first frame: awk 'NR == 1 { n = $1 + 2 } NR > 2 && NR <= n { print $2, $3, $4 }' FILE"
      " | abut pairs - --columns x,y,z" +
          period_of_xyz(second) + " --radius R",
      file_name);
}

std::string advice_on_topojson(std::string_view file_name) {
  return advice_on("TopoJSON", by_ogr2ogr, file_name);
}

bool holds_wkt_outline(std::string_view text) {
  return holds_wkt_of(text, {"linestring", "polygon", "multipoint", "multilinestring", "multipolygon"});
}

bool holds_wkt(std::string_view text) { return holds_wkt_of(text, {"point"}) || holds_wkt_outline(text); }

std::string advice_on_wkt(std::string_view text, std::string_view file_name) {
  // GDAL does not take the prefix that PostGIS writes.
  const bool has_srid = text.find("SRID=") != std::string_view::npos;
  const std::string way =
      fmt::format("convert it, as in: {}ogr2ogr -f GeoJSON out.geojson CSV:{} -oo GEOM_POSSIBLE_NAMES='{}'",
                  has_srid ? "sed 's/SRID=[0-9]*;//' FILE >plain.csv && " : "",
                  has_srid ? "plain.csv" : "FILE", wkt_column(text));
  return advice_on("a table of WKT geometry", way, file_name);
}

}  // namespace abut::io
