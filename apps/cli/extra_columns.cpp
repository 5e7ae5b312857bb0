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
    if (name != "group" && std::ranges::count(command.read.group_by, name) == 0)
      throw UsageError(fmt::format(
          "--with needs some of distance, iou and group, with commas between, not {}", io::in_quotes(name)));
    if (command.read.group_by.empty()) throw UsageError("--with group needs --group-by");
  }
}

ExtraColumns::ExtraColumns(const PairsCommand& command, const Space& space, const io::Dataset& first,
                           const io::Dataset& second)
    : space_(space), first_(first), second_(second) {
  if (!command.period.empty()) shifts_ = dimensions_of_period(command.period, first);
  cell_ = vectors_of_period(command.period, shifts_);
  for (std::size_t k = 0; k < shifts_; ++k) header_ += fmt::format(",shift_{}", "xyz"[k]);

  const std::vector<std::string>& group_by = command.read.group_by;
  for (const std::string& name : command.with) {
    if (name == "distance" || name == "iou") {
      columns_.push_back({name == "iou" ? Kind::iou : Kind::distance});
      header_ += ',' + name;
      continue;
    }
    const bool is_one_column = std::ranges::count(group_by, name) != 0;
    for (std::size_t k = 0; k < group_by.size(); ++k)
      if (!is_one_column || group_by[k] == name)
        add_labels(group_by.size() == 1 ? name : group_by[k], first.groups[k], !command.raw_ids);
  }
  const bool is_mixed =
      first.has_spheres() != second.has_spheres() && first.size() != 0 && second.size() != 0;
  if (is_mixed && std::ranges::count(columns_, Kind::iou, &Column::kind) != 0)
    throw std::runtime_error("--with iou needs boxes in both files, or spheres in both");
  longest_ += (shifts_ + columns_.size()) * std::string_view(",-1.2345678901234567e-308").size();
}

void ExtraColumns::add_labels(const std::string& title, const io::TextColumn& labels, bool guard_formulas) {
  header_ += ',' + csv_field(title, guard_formulas);
  io::TextColumn& fields = columns_.emplace_back(Column{Kind::label}).labels;
  std::size_t longest_field = 0;
  for (std::size_t shape = 0; shape < labels.size(); ++shape) {
    fields.push_back(csv_field(std::string(labels[shape]), guard_formulas));
    longest_field = std::max(longest_field, fields[shape].size());
  }
  longest_ += longest_field;
}

char* ExtraColumns::write(const ImagePair<3>& pair, char* to) const {
  for (std::size_t k = 0; k < shifts_; ++k) to = fmt::format_to(to, FMT_COMPILE(",{}"), pair.shift[k]);
  for (const Column& column : columns_) {
    *to++ = ',';
    if (column.kind == Kind::label)
      to = std::ranges::copy(column.labels[pair.a], to).out;
    else if (const double value = measure(column.kind, pair); std::isfinite(value))
      to = fmt::format_to(to, FMT_COMPILE("{}"), value);
  }
  return to;
}

double ExtraColumns::measure(Kind kind, const ImagePair<3>& pair) const {
  io::Point offset{};
  for (std::size_t k = 0; k < shifts_; ++k)
    for (std::size_t d = 0; d < 3; ++d) offset[d] += pair.shift[k] * cell_[k][d];

  const auto of_shapes = [&]<class A, class B>(const std::vector<A>& firsts, const std::vector<B>& seconds) {
    const A& a = firsts[pair.a];
    B b = moved(seconds[pair.b], offset);
    if (space_.earth_radius != 0) return space_.earth_radius * great_circle_angle(center_of(a), center_of(b));
    const double turns = space_.wraps ? std::round((center_of(a)[0] - center_of(b)[0]) / io::full_turn) : 0;
    if (std::isfinite(turns)) b = turned(b, turns);
    if (kind == Kind::distance) return distance_of_centers(a, b);
    if constexpr (std::is_same_v<A, B>)
      return iou(a, b);
    else
      return std::nan("");
  };
  return std::visit(of_shapes, first_.shapes, second_.shapes);
}

}  // namespace abut::cli
