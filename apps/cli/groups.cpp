#include "cli/groups.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "io/numbers.hpp"
#include "io/text.hpp"

namespace abut::cli {
namespace {

/// Numbers distinct keys from 0. With a million of them, std::unordered_map's allocations would take
/// longer than reading the file.
class KeyNumbers {
public:
  std::vector<std::string_view> keys;  ///< by their numbers

  /// `key_of(file, shape)` must outlive this.
  template <class KeyOf>
  Labels number(std::array<std::size_t, 2> sizes, KeyOf key_of) {
    slots_.assign(std::bit_ceil(2 * (sizes[0] + sizes[1]) + 1), vacant);
    Labels labels;
    for (const std::size_t file : {0, 1}) {
      std::vector<std::uint32_t>& numbers = labels[file];
      numbers.resize(sizes[file]);
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        const std::string_view key = key_of(file, i);
        numbers[i] = i != 0 && key == keys[numbers[i - 1]] ? numbers[i - 1] : find_or_add(key);
      }
    }
    return labels;
  }

private:
  std::uint32_t find_or_add(std::string_view key) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = std::hash<std::string_view>()(key) & mask;
    while (slots_[slot] != vacant && keys[slots_[slot]] != key) slot = (slot + 1) & mask;
    if (slots_[slot] == vacant) {
      slots_[slot] = static_cast<std::uint32_t>(keys.size());
      keys.push_back(key);
    }
    return slots_[slot];
  }

  static constexpr std::uint32_t vacant = ~std::uint32_t{0};
  std::vector<std::uint32_t> slots_;
};

bool is_integer(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && std::ranges::all_of(text, io::is_digit);
}

/// A data frame writes the label 12 as 12.0 once its column has had a gap. But 12.000 may be twelve thousand.
std::string_view without_zero_fraction(std::string_view label) {
  if (!label.ends_with(".0") && !label.ends_with(",0")) return label;
  const std::string_view whole = label.substr(0, label.size() - 2);
  if (whole == "-0") return "0";  // what rounding leaves of a small negative number
  return is_integer(whole) ? whole : label;
}

/// What the spellings of one number have in common: its value, and its digits, of which a double may lose
/// some.
std::optional<std::pair<double, std::string>> as_number(std::string_view label) {
  std::optional<double> value = io::parse_plain_number(label, '.');
  if (!value) value = io::parse_plain_number(label, ',');
  if (!value || std::ranges::none_of(label, io::is_digit)) return std::nullopt;
  std::string digits(label.substr(0, label.find_first_of("eE")));
  std::erase_if(digits, std::not_fn(io::is_digit));
  digits.erase(digits.find_last_not_of('0') + 1);
  digits.erase(0, digits.find_first_not_of('0'));
  constexpr std::size_t digits_of_a_double = 15;
  // A fraction that is printed to 18 places, as NumPy does it, is still the double that it came from.
  const bool is_long_integer = is_integer(label) && digits.size() > digits_of_a_double;
  return std::pair(*value, is_long_integer ? digits : "");
}

/// One column's labels in both files.
struct LabelColumn {
  std::string name;
  std::array<const io::TextColumn*, 2> texts;
};

class Labeller {
public:
  Labeller(const PairsCommand& command, std::array<std::size_t, 2> sizes)
      : command_(command), sizes_(sizes) {}

  /// Splits the groups so far by one more column.
  void add(const LabelColumn& column, std::string_view advice) {
    Labels next = number(column);
    if (!share_a_label(next))
      throw std::runtime_error(
          fmt::format("{} and {} share no {}, so nothing could pair: the first of each is {} and {}; {}",
                      command_.file, *command_.file2, io::printable(column.name, 60),
                      io::in_quotes((*column.texts[0])[0]), io::in_quotes((*column.texts[1])[0]), advice));
    if (labels_[0].empty()) {
      labels_ = std::move(next);
      return;
    }
    std::array<std::vector<std::array<std::uint32_t, 2>>, 2> both;
    for (const std::size_t file : {0, 1})
      for (std::size_t i = 0; i < sizes_[file]; ++i) both[file].push_back({labels_[file][i], next[file][i]});
    labels_ = KeyNumbers().number(sizes_, [&](std::size_t file, std::size_t i) {
      return std::string_view(reinterpret_cast<const char*>(both[file][i].data()), sizeof(both[file][i]));
    });
    if (!share_a_label(labels_))
      throw std::runtime_error(fmt::format(
          "no record of {} agrees with one of {} in all of its labels, so nothing could pair; see --group-by",
          command_.file, *command_.file2));
  }

  [[nodiscard]] Labels take() { return std::move(labels_); }

private:
  [[nodiscard]] Labels number(const LabelColumn& column) const {
    KeyNumbers numbers;
    Labels labels = numbers.number(sizes_, [&](std::size_t file, std::size_t i) {
      const std::string_view text = (*column.texts[file])[i];
      return command_.labels_are_numbers == false ? text : without_zero_fraction(text);
    });
    const auto has_one_spelling = [](std::string_view key) { return is_integer(key) && key[0] > '0'; };
    const auto is_plain = [&](std::string_view key) {
      return key == "0" || has_one_spelling(key) || !io::is_number(key);
    };
    if (command_.labels_are_numbers != false && !std::ranges::all_of(numbers.keys, is_plain))
      join_equal_numbers(column, numbers.keys, labels);
    return labels;
  }

  /// Labels such as 0.5 and 0.50 are the same as numbers, and differ as text.
  void join_equal_numbers(const LabelColumn& column, const std::vector<std::string_view>& keys,
                          Labels& labels) const {
    std::vector<unsigned> files(keys.size());  // a bit for each that has the key
    for (const std::size_t file : {0, 1})
      for (const std::uint32_t label : labels[file]) files[label] |= 1U << file;

    std::map<std::pair<double, std::string>, std::uint32_t> first_spellings;
    std::vector<std::uint32_t> joined(keys.size());
    for (std::uint32_t key = 0; key < keys.size(); ++key) {
      const auto number = as_number(keys[key]);
      const std::uint32_t first = number ? first_spellings.emplace(*number, key).first->second : key;
      joined[key] = command_.labels_are_numbers ? first : key;
      // Within one file, 007 and 7 are two codes.
      const bool are_codes =
          is_integer(keys[first]) && is_integer(keys[key]) && (files[first] & files[key]) != 0;
      if (first != key && !command_.labels_are_numbers && !are_codes)
        throw std::runtime_error(
            fmt::format("the labels {} and {} of {} are equal as numbers, but not as text; say --labels "
                        "numbers or --labels text",
                        io::in_quotes(keys[first]), io::in_quotes(keys[key]), io::in_quotes(column.name)));
    }
    for (std::vector<std::uint32_t>& list : labels)
      for (std::uint32_t& label : list) label = joined[label];
  }

  /// The first file's labels are numbered first, so one of the second's is among them unless it is greater
  /// than all.
  static bool share_a_label(const Labels& labels) {
    return labels[1].empty() || std::ranges::min(labels[1]) <= std::ranges::max(labels[0]);
  }

  const PairsCommand& command_;
  std::array<std::size_t, 2> sizes_;
  Labels labels_;
};

/// Two data sets may each number their images from 1.
void require_same_image_ids(const PairsCommand& command, const io::Dataset& first,
                            const io::Dataset& second) {
  std::map<std::string_view, std::string_view> ids_by_file;
  for (const auto& [id, file] : first.image_files) ids_by_file.emplace(file, id);
  for (const auto& [id, file] : second.image_files) {
    const auto namesake = first.image_files.find(id);
    if (namesake == first.image_files.end() ? !ids_by_file.contains(file) : namesake->second == file)
      continue;
    throw std::runtime_error(
        fmt::format("{} gives the id {} to the image {}, and {} does not; say --group-by file_name to match "
                    "images by their "
                    "files, or --group-by image_id to match them by their ids",
                    *command.file2, io::in_quotes(id), io::in_quotes(file), command.file));
  }
}

/// Whether the records must be kept apart by the images of COCO, since --group-by does not already do it.
bool needs_images(const PairsCommand& command, const io::Dataset& first, const io::Dataset& second) {
  const auto names_an_image = [](const std::string& name) {
    return io::is_one_of(name, {"image_id", "file_name"});
  };
  if (command.across_images || std::ranges::any_of(command.read.group_by, names_an_image)) return false;
  if (first.images.empty() != second.images.empty()) {
    const std::string& column = (first.images.empty() ? first : second).image_column;
    if (column.empty()) return false;
    throw std::runtime_error(
        fmt::format("the column {} of {} may name each record's image; say --group-by image_id or --group-by "
                    "file_name, with "
                    "the column so named, to pair within each image, or else --across-images",
                    io::in_quotes(column), first.images.empty() ? command.file : *command.file2));
  }
  if (command.file2) require_same_image_ids(command, first, second);
  return !first.images.empty();
}

}  // namespace

Labels label_shapes(const PairsCommand& command, const io::Dataset& first, const io::Dataset* second) {
  const io::Dataset& other = second ? *second : first;
  if (first.size() == 0 || other.size() == 0) return {};
  Labeller labeller(command, {first.size(), second ? second->size() : 0});
  if (needs_images(command, first, other))
    labeller.add({"image_id", {&first.images, &other.images}},
                 "--group-by file_name matches images by their files, and --across-images ignores them");
  for (std::size_t k = 0; k < first.groups.size(); ++k)
    labeller.add({command.read.group_by[k], {&first.groups[k], &other.groups[k]}},
                 "make the labels agree, or leave that column out of --group-by");
  return labeller.take();
}

}  // namespace abut::cli
