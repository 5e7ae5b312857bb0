// What may follow a pair's two names: its shift in periodic space, and the columns of --with.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <abut/periodic.hpp>

#include "cli/commands.hpp"
#include "cli/period.hpp"
#include "cli/space.hpp"
#include "io/dataset.hpp"

namespace abut::cli {

class ExtraColumns {
public:
  /// Throws UsageError if --with names something that it cannot give.
  static void check(const PairsCommand& command);

  /// With one file, `second` is `first`. The datasets must outlive this.
  ExtraColumns(const PairsCommand& command, const Space& space, const io::Dataset& first,
               const io::Dataset& second);

  /// A comma and a name for each column; empty if there are none.
  [[nodiscard]] const std::string& header() const { return header_; }

  /// The most that `write` writes.
  [[nodiscard]] std::size_t longest() const { return longest_; }

  /// Writes a comma and a value for each column, and returns the end.
  char* write(const ImagePair<3>& pair, char* to) const;

private:
  enum class Kind { distance, iou, label };
  struct Column {
    Kind kind;
    io::TextColumn labels{};  // as fields of CSV
  };

  void add_labels(const std::string& title, const io::TextColumn& labels, bool guard_formulas);

  [[nodiscard]] double measure(Kind kind, const ImagePair<3>& pair) const;

  Space space_;
  const io::Dataset &first_, &second_;
  std::size_t shifts_ = 0;
  CellVectors cell_{};
  std::vector<Column> columns_;
  std::string header_;
  std::size_t longest_ = 0;
};

}  // namespace abut::cli
