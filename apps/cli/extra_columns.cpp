#include "cli/extra_columns.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <variant>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "cli/measures.hpp"
#include "cli/pair_writer.hpp"
#include "cli/search.hpp"
#include "io/text.hpp"

namespace abut::cli {

void ExtraColumns::check(const PairsCommand& command) {
  if (command.count && !command.with.empty())
    throw UsageError("--with adds columns to a list, and --count prints none");
  for (const std::string& name : command.with) {
    if (name == "distance" || name == "iou") continue;
    if (name != "group" && (name.empty() || name != command.read.group_by))
      throw UsageError(fmt::format(
          "--with needs some of distance, iou and group, with commas between, not {}", io::in_quotes(name)));
    if (command.read.group_by.empty()) throw UsageError("--with group needs --group-by");
  }
}

ExtraColumns::ExtraColumns(const PairsCommand& command, const io::Dataset& first, const io::Dataset& second)
    : first_(first), second_(second) {
  if (!command.period.empty()) shifts_ = dimensions_of_period(command.period, first);
  cell_ = vectors_of_period(command.period, shifts_);
  for (std::size_t k = 0; k < shifts_; ++k) header_ += fmt::format(",shift_{}", "xyz"[k]);

  for (const std::string& name : command.with) {
    columns_.push_back(name == "distance" ? Column::distance : name == "iou" ? Column::iou : Column::group);
    header_ += ',' + csv_field(name, !command.raw_ids);
  }
  const bool is_mixed =
      first.has_spheres() != second.has_spheres() && first.size() != 0 && second.size() != 0;
  if (is_mixed && std::ranges::count(columns_, Column::iou) != 0)
    throw std::runtime_error("--with iou needs boxes in both files, or spheres in both");

  std::size_t longest_field = std::string_view("-1.2345678901234567e-308").size();
  if (std::ranges::count(columns_, Column::group) != 0)
    for (std::size_t shape = 0; shape < first.groups.size(); ++shape) {
      groups_.push_back(csv_field(std::string(first.groups[shape]), !command.raw_ids));
      longest_field = std::max(longest_field, groups_[shape].size());
    }
  longest_ = (shifts_ + columns_.size()) * (1 + longest_field);
}

char* ExtraColumns::write(const ImagePair<3>& pair, char* to) const {
  for (std::size_t k = 0; k < shifts_; ++k) to = fmt::format_to(to, FMT_COMPILE(",{}"), pair.shift[k]);
  for (const Column column : columns_) {
    *to++ = ',';
    if (column == Column::group)
      to = std::ranges::copy(groups_[pair.a], to).out;
    else if (const double value = measure(column, pair); std::isfinite(value))
      to = fmt::format_to(to, FMT_COMPILE("{}"), value);
  }
  return to;
}

double ExtraColumns::measure(Column column, const ImagePair<3>& pair) const {
  io::Point offset{};
  for (std::size_t k = 0; k < shifts_; ++k)
    for (std::size_t d = 0; d < 3; ++d) offset[d] += pair.shift[k] * cell_[k][d];

  const auto of_shapes = [&]<class A, class B>(const std::vector<A>& a, const std::vector<B>& b) {
    if constexpr (dimensions_in<A> == dimensions_in<B>)
      if (column == Column::distance) return distance_of_centers(a[pair.a], moved(b[pair.b], offset));
    if constexpr (std::is_same_v<A, B>)
      return iou(a[pair.a], moved(b[pair.b], offset));
    else
      return std::nan("");
  };
  return std::visit(of_shapes, first_.shapes, second_.shapes);
}

}  // namespace abut::cli
