#include "io/foreign.hpp"

#include <array>

#include <fmt/format.h>

#include "io/table/numbers.hpp"
#include "io/table/row.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  Foreign format;
};

constexpr auto signatures = std::to_array<Signature>({
    {"PK\3\4", {"a workbook or a zip archive", "save the sheet as CSV, or unpack the archive"}},
    {"\xD0\xCF\x11\xE0", {"a workbook", "save the sheet as CSV"}},
    {"\x1F\x8B", {"compressed data", "unpack it, as in: gzip -dc FILE | abut pairs -"}},
    {"\0\0\x27\x0A"sv, {"a Shapefile", topojson.way}},
    {"SQLite format 3", {"a GeoPackage or another SQLite database", topojson.way}},
    {"PAR1\x15",
     {"Parquet",
      "convert it, as in: python3 -c \"import pandas; pandas.read_parquet('FILE').to_csv('out.csv')\""}},
});

constexpr Foreign lammps_dump{
    "a LAMMPS dump",
    "for its first frame, with --radius R if it has no radii: "
    R"(awk '/^ITEM:/ { if (atoms) exit; atoms = sub(/^ITEM: ATOMS /, "") } atoms' FILE | abut pairs -)"};
constexpr Foreign scaled_or_unwrapped_dump{
    "a LAMMPS dump",
    "for its first frame, with the Python package ASE: python3 -c \"import ase.io; "
    "[print(*p) for p in ase.io.read('FILE', 0, 'lammps-dump-text').positions]\""
    " | abut pairs - --columns x,y,z --radius R"};
constexpr Foreign xyz{
    "an XYZ file of atoms",
    "for its first frame: awk 'NR == 1 { n = $1 + 2 } NR > 2 && NR <= n { print $2, $3, $4 }' FILE"
    " | abut pairs - --columns x,y,z --radius R"};
constexpr Foreign gro{
    "a GROMACS GRO file",
    "for its first frame: awk 'NR == 2 { n = $1 + 2 } NR > 2 && NR <= n { print substr($0, 21, 8), "
    "substr($0, 29, 8), substr($0, 37, 8) }' FILE | abut pairs - --columns x,y,z --radius R"};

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

const Foreign* foreign_binary(std::string_view bytes) {
  for (const Signature& signature : signatures)
    if (bytes.starts_with(signature.start)) return &signature.format;
  return nullptr;
}

const Foreign* foreign_text(std::string_view text) {
  if (trim(text).starts_with("ITEM: "))
    return text.find(" x y") != std::string_view::npos ? &lammps_dump : &scaled_or_unwrapped_dump;
  const std::string_view first = take_line(text), second = take_line(text), third = take_line(text);
  if (is_count(second) && is_gro_atom(third)) return &gro;
  return is_count(first) && !is_xyz_atom(second) && is_xyz_atom(third) ? &xyz : nullptr;
}

bool holds_wkt(std::string_view text) {
  constexpr std::size_t bytes_looked_at = 1 << 16;
  text = text.substr(0, bytes_looked_at);
  for (std::size_t at = text.find('('); at != std::string_view::npos; at = text.find('(', at + 1)) {
    std::string_view cell = text.substr(0, at);
    cell.remove_prefix(cell.find_last_of(",;|\t\"\r\n(") + 1);
    const bool has_type = is_one_of(
        take_word(cell), {"point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon"});
    if (!has_type || !is_one_of(trim(cell), {"", "z", "m", "zm"})) continue;
    std::string_view position = text.substr(std::min(text.find_first_not_of("( ", at), text.size()));
    if (parse_plain_number(take_word(position), '.') && !position.empty()) return true;
  }
  return false;
}

std::string advice_on_wkt(std::string_view text, std::string_view file_name) {
  // GDAL does not take the prefix that PostGIS writes.
  const bool has_srid = text.find("SRID=") != std::string_view::npos;
  const std::string way =
      fmt::format("convert it, as in: {}ogr2ogr -f GeoJSON out.geojson CSV:{} -oo GEOM_POSSIBLE_NAMES='{}'",
                  has_srid ? "sed 's/SRID=[0-9]*;//' FILE >plain.csv && " : "",
                  has_srid ? "plain.csv" : "FILE", wkt_column(text));
  return advice_on({"a table of WKT geometry", way}, file_name);
}

std::string advice_on(const Foreign& format, std::string_view file_name) {
  std::string way(format.way);
  const std::size_t file = way.find("FILE");
  if (file != std::string::npos && std::ranges::all_of(file_name, needs_no_quotes))
    way.replace(file, 4, file_name);
  return fmt::format("this is {}, which abut does not read; {}", format.what, way);
}

}  // namespace abut::io
