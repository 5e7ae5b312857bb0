#include "report/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <utility>

namespace abut::bench {
namespace {

std::string wrapped(std::string text) {
  constexpr std::size_t width = 110;
  for (std::size_t line = 0; line + width < text.size();) {
    const std::size_t space = text.rfind(' ', line + width);
    if (space == std::string::npos || space < line) break;
    text[space] = '\n';
    line = space + 1;
  }
  return text;
}

}  // namespace

Report::Report(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::filesystem::create_directories(folder_);
}

void Report::heading(const std::string& title, const std::string& explanation) {
  const bool has_gap = printed_.empty() || printed_.ends_with("\n\n");
  print(fmt::format("{}## {}\n\n{}\n\n", has_gap ? "" : "\n", title, wrapped(explanation)));
}

void Report::table(const std::string& file_stem, const Table& table) {
  if (table.rows.empty()) return;
  has_tables_ = true;
  print(table.markdown() + '\n');
  save(file_stem, table);
}

void Report::save(const std::string& file_stem, const Table& table) const {
  if (table.rows.empty()) return;
  write(file_stem + ".csv", table.csv());
  write(file_stem + ".md", table.markdown());
}

void Report::save_text(const std::string& file_stem, const std::string& text) const {
  write(file_stem + ".md", wrapped(text) + '\n');
}

void Report::note(const std::string& text) { print("- " + text + '\n'); }

void Report::at_least(const std::string& what, double figure, double goal, const char* unit) {
  add_goal(what, {figure, unit}, fmt::format("at least {:g}{}", goal, unit), figure >= goal);
}

void Report::at_most(const std::string& what, double figure, double goal, const char* unit) {
  add_goal(what, {figure, unit}, fmt::format("at most {:g}{}", goal, unit), figure <= goal);
}

void Report::finish() {
  if (!goals_.rows.empty()) {
    heading("Goals", "Each figure above that has a goal.");
    table("goals", goals_);
  }
  Table times{{"suite", "seconds"}};
  for (const auto& [suite, seconds] : seconds_) times.add({suite, seconds});
  heading("Run time", "By the wall clock.");
  print(times.markdown() + '\n');
  fmt::print("The tables are in {}\n", folder_.string());  // run.sh reads this line
}

void Report::add_goal(const std::string& what, const Entry& figure, const std::string& goal, bool met) {
  if (figure.stored.empty()) return;
  const char* const result = met ? "met" : "MISSED";
  note(fmt::format("{}: {} (goal: {}, {})", what, figure.shown, goal, result));
  goals_.add({what, figure, goal, result});
}

void Report::print(const std::string& text) {
  show_progress("");
  fmt::print("{}", text);
  std::fflush(stdout);
  printed_ += text;
  write("report.md", printed_);
}

void Report::write(const std::string& file_name, const std::string& content) const {
  std::ofstream file(folder_ / file_name, std::ios::binary);
  file << content << std::flush;
  if (!file) throw std::runtime_error("cannot write " + (folder_ / file_name).string());
}

void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\x1b[K{}", text);
}

void Summary::add(const std::string& name, double value) {
  if (std::isfinite(value)) figures_.push_back({name, value});
}

double Summary::geometric_mean() const {
  if (figures_.empty()) return unmeasured;
  double logarithms = 0;
  for (const Figure& figure : figures_) logarithms += std::log(figure.value);
  return std::exp(logarithms / static_cast<double>(figures_.size()));
}

Summary::Figure Summary::lowest() const {
  return figures_.empty() ? Figure{"", unmeasured} : std::ranges::min(figures_, {}, &Figure::value);
}

Summary::Figure Summary::highest() const {
  return figures_.empty() ? Figure{"", unmeasured} : std::ranges::max(figures_, {}, &Figure::value);
}

}  // namespace abut::bench
