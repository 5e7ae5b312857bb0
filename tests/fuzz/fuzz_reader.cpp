// Any bytes must give either a sound Dataset or a ReadError that is fit to print.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "io/formats.hpp"
#include "io/text.hpp"

#ifndef ABUT_FUZZED_FORMAT
#define ABUT_FUZZED_FORMAT detect
#endif

namespace abut::io {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

bool is_fit_to_print(std::string_view message) {
  return is_utf8(message) && message.find_first_of("\n\r\x1B") == std::string_view::npos;
}

void check(const Dataset& dataset, const ReadOptions& options) {
  const auto is_valid = [](const auto& shape) { return valid(shape); };
  require(
      std::visit([&](const auto& shapes) { return std::ranges::all_of(shapes, is_valid); }, dataset.shapes));
  require(dataset.ids.empty() || dataset.ids.size() == dataset.size());
  require(dataset.numbers.empty() || dataset.numbers.size() == dataset.size());
  require(dataset.groups.size() == options.group_by.size());
  for (const TextColumn& labels : dataset.groups) require(labels.size() == dataset.size());
  require(dataset.images.empty() || dataset.images.size() == dataset.size());
  if (options.keep_corners && dataset.is_mesh) require(dataset.corner_starts.size() == dataset.size() + 1);
  for (const std::string& note : dataset.notes) require(is_fit_to_print(note));
  for (std::size_t i = 0; i < dataset.size(); ++i) require(is_utf8(dataset.name(i)));
}

std::optional<Dataset> try_reading(std::string_view bytes, const ReadOptions& options, std::size_t window) {
  try {
    Input input = Input::over(bytes, "in", window);
    Dataset dataset = read_any(input, options);
    check(dataset, options);
    return dataset;
  } catch (const ReadError& error) {
    require(is_fit_to_print(error.what()));
    return std::nullopt;
  }
}

/// The length chooses the options, so that a seed is an ordinary file.
ReadOptions options_for(std::size_t length) {
  ReadOptions options;
  if (length % 3 != 0) options.format = Format::ABUT_FUZZED_FORMAT;
  if (length % 5 == 0) options.dimensions = 2 + length % 2;
  if (length % 7 == 0) options.columns = {"id", "x", "y", "r"};
  if (length % 11 == 0) options.group_by = {"group"};
  if (length % 13 == 0) options.id = "object";
  if (length % 17 == 0) options.group_by = {"file_name"};
  if (length % 19 == 0) options.radius = 1;
  if (length % 23 == 0) options.quotes = false;
  if (length % 29 == 0) options.unit = "cm";
  if (length % 31 == 0) options.encoding = length % 2 == 0 ? "UTF-16LE" : "SHIFT_JIS";
  if (length % 37 == 0) options.edges = Edges::shortest;
  if (length % 4 == 0) options.bbox = static_cast<BoxForm>(length / 4 % 3);
  options.keep_corners = length % 2 == 0;
  return options;
}

void fuzz(std::string_view bytes) {
  const ReadOptions options = options_for(bytes.size());
  const std::optional<Dataset> whole = try_reading(bytes, options, limits::mebibyte);
  const std::optional<Dataset> in_pieces = try_reading(bytes, options, 64);

  // Encodings, formats and headers are recognised from the first window. All else must ignore its size.
  const bool is_settled = options.encoding.empty() && options.format != Format::detect &&
                          options.format != Format::table &&
                          (options.format == Format::ply ? bytes.starts_with("ply\nformat")
                                                         : bytes.find('\0') == std::string_view::npos);
  if (is_settled && whole) require(in_pieces && in_pieces->shapes == whole->shapes);
}

}  // namespace
}  // namespace abut::io

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  abut::io::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
