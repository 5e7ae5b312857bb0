#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "report/table.hpp"

namespace abut::bench {

/// Prints the results as they come, and saves them in a folder: report.md, a CSV a table, and the charts.
class Report {
public:
  explicit Report(std::filesystem::path folder);

  void heading(const std::string& title, const std::string& explanation);
  void table(const std::string& file_stem, const Table& table);
  void csv(const std::string& file_stem, const Table& table);  ///< Saved, but not printed.
  void note(const std::string& text);
  void chart(const std::string& file_stem, const std::string& svg);

  /// A figure beside its goal.
  void at_least(const std::string& what, double figure, double goal, const char* unit = "x");
  void at_most(const std::string& what, double figure, double goal, const char* unit = "x");

  [[nodiscard]] bool has_tables() const { return has_tables_; }

  /// Lists all the goals once more.
  void finish();

private:
  void add_goal(const std::string& what, const Entry& figure, const std::string& goal, bool met);
  void print(const std::string& text);
  void save(const std::string& file_name, const std::string& content) const;

  std::filesystem::path folder_;
  std::string printed_;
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
