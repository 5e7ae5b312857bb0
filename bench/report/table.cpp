#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace abut::bench {
namespace {

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::vector<std::vector<Entry>> with_header(const Table& table) {
  std::vector<std::vector<Entry>> lines = table.rows;
  lines.emplace(lines.begin(), table.columns.begin(), table.columns.end());
  return lines;
}

}  // namespace

std::string rounded(double value) {
  if (!std::isfinite(value)) return "-";
  if (value == 0) return "0";
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  return fmt::format("{:.{}f}", value, std::max(decimals, 0));
}

Entry::Entry(double value, const char* unit) : shown(rounded(value)) {
  if (!std::isfinite(value)) return;
  shown += unit;
  stored = fmt::format("{:.6g}", value);
}

Entry Entry::count(std::uint64_t value) {
  Entry entry(std::to_string(value));
  entry.is_text = false;
  for (std::size_t end = entry.shown.size(); end > 3; end -= 3) entry.shown.insert(end - 3, 1, ',');
  return entry;
}

Entry Entry::time(double value, std::size_t frames, std::size_t all_frames) {
  Entry entry(value);
  if (frames != 0 && frames < all_frames) entry.shown += fmt::format(" ({})", frames);
  return entry;
}

void Table::drop(const std::string& column) {
  const std::ptrdiff_t place = std::ranges::find(columns, column) - columns.begin();
  columns.erase(columns.begin() + place);
  for (std::vector<Entry>& row : rows) row.erase(row.begin() + place);
}

void Table::drop_unmeasured() {
  for (std::size_t c = columns.size(); c-- > 0;)
    if (std::ranges::all_of(rows, [&](const std::vector<Entry>& row) { return row[c].stored.empty(); }))
      drop(columns[c]);
}

std::string Table::markdown() const {
  const auto lines = with_header(*this);
  std::vector<std::string> printed(lines.size(), "|");
  std::string rule = "|";
  for (std::size_t c = 0; c < columns.size(); ++c) {
    std::size_t width = 0;
    for (const auto& line : lines) width = std::max(width, line[c].shown.size());
    const bool left = lines.back()[c].is_text;
    rule += std::string(width + 1, '-') + (left ? "-|" : ":|");
    for (std::size_t r = 0; r < lines.size(); ++r)
      printed[r] += left ? fmt::format(" {:<{}} |", lines[r][c].shown, width)
                         : fmt::format(" {:>{}} |", lines[r][c].shown, width);
  }
  printed.insert(printed.begin() + 1, rule);

  std::string text;
  for (const std::string& line : printed) text += line + '\n';
  return text;
}

std::string Table::csv() const {
  std::string text;
  for (const auto& line : with_header(*this)) {
    for (const Entry& entry : line) text += csv_field(entry.stored) + ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace abut::bench
