#include "cli/groups.hpp"

#include <bit>
#include <functional>
#include <numeric>
#include <string_view>

namespace abut::cli {
namespace {

/// Numbers distinct labels from 0. With a million of them, std::unordered_map's allocations would take
/// longer than reading the file.
class LabelNumbers {
public:
  explicit LabelNumbers(std::size_t most_labels) : slots_(std::bit_ceil(2 * most_labels + 1), vacant) {}

  std::vector<std::uint32_t> number(const io::TextColumn& labels) {
    std::vector<std::uint32_t> numbers(labels.size());
    for (std::size_t i = 0; i < labels.size(); ++i)
      numbers[i] = i != 0 && labels[i] == labels[i - 1] ? numbers[i - 1] : find_or_add(labels[i]);
    return numbers;
  }

  [[nodiscard]] std::size_t size() const { return labels_.size(); }

private:
  std::uint32_t find_or_add(std::string_view label) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = std::hash<std::string_view>()(label) & mask;
    while (slots_[slot] != vacant && labels_[slots_[slot]] != label) slot = (slot + 1) & mask;
    if (slots_[slot] == vacant) {
      slots_[slot] = static_cast<std::uint32_t>(labels_.size());
      labels_.push_back(label);
    }
    return slots_[slot];
  }

  static constexpr std::uint32_t vacant = ~std::uint32_t{0};
  std::vector<std::uint32_t> slots_;
  std::vector<std::string_view> labels_;
};

Groups counting_sort(const std::vector<std::uint32_t>& group_of, std::size_t group_count) {
  Groups groups{std::vector<std::uint32_t>(group_of.size()), std::vector<std::uint32_t>(group_count + 1)};
  for (const std::uint32_t group : group_of) ++groups.starts[group];
  std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
  for (auto i = static_cast<std::uint32_t>(group_of.size()); i-- > 0;)
    groups.members[--groups.starts[group_of[i]]] = i;
  return groups;
}

}  // namespace

std::array<Groups, 2> group_by_label(const io::TextColumn& first, const io::TextColumn& second) {
  LabelNumbers labels(first.size() + second.size());
  const std::vector<std::uint32_t> in_first = labels.number(first), in_second = labels.number(second);
  return {counting_sort(in_first, labels.size()), counting_sort(in_second, labels.size())};
}

}  // namespace abut::cli
