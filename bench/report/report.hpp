#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "report/table.hpp"

namespace abut::bench {

/// Prints the results as they come, and saves them in a folder: all of them in report.md, and each table as
/// CSV for the charts and as Markdown for the manual.
class Report {
public:
  explicit Report(std::filesystem::path folder);

  void heading(const std::string& title, const std::string& explanation);
  void table(const std::string& file_stem, const Table& table);
  void note(const std::string& text);

  /// Saved, but not printed.
  void save(const std::string& file_stem, const Table& table) const;
  void save_text(const std::string& file_stem, const std::string& text) const;

  /// Adds to the time that a suite took to run.
  void count_time(const std::string& suite, double seconds) { seconds_[suite] += seconds; }

  /// A figure beside its goal.
  void at_least(const std::string& what, double figure, double goal, const char* unit = "x");
  void at_most(const std::string& what, double figure, double goal, const char* unit = "x");

  [[nodiscard]] bool has_tables() const { return has_tables_; }

  /// Lists all the goals once more, and how long each suite took.
  void finish();

private:
  void add_goal(const std::string& what, const Entry& figure, const std::string& goal, bool met);
  void print(const std::string& text);
  void write(const std::string& file_name, const std::string& content) const;

  std::filesystem::path folder_;
  std::string printed_;
  std::map<std::string, double> seconds_;
  bool has_tables_ = false;
  Table goals_{{"goal", "measured", "wanted", "result"}};
};

/// Shows on a terminal what is being timed, until the report prints again.
void show_progress(const std::string& text);

/// Figures by case, summed up. Unmeasured ones are left out.
class Summary {
public:
  struct Figure {
    std::string name;
    double value;
  };

  void add(const std::string& name, double value);

  [[nodiscard]] double geometric_mean() const;
  [[nodiscard]] Figure lowest() const;
  [[nodiscard]] Figure highest() const;
  [[nodiscard]] std::size_t size() const { return figures_.size(); }

private:
  std::vector<Figure> figures_;
};

}  // namespace abut::bench
