#include "cli/groups.hpp"

#include <bit>
#include <functional>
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

}  // namespace

Labels number_labels(const io::TextColumn& first, const io::TextColumn& second) {
  LabelNumbers labels(first.size() + second.size());
  return {labels.number(first), labels.number(second)};
}

}  // namespace abut::cli
