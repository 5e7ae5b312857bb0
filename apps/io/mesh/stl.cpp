// STL, ASCII and binary: a box for each facet.
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/mesh/mesh.hpp"

namespace abut::io {
namespace {

// A binary file is a comment and a count, and for each facet a normal, three corners and two spare bytes.
constexpr std::size_t stl_comment_bytes = 80, stl_header_bytes = 84, stl_normal_bytes = 12,
                      stl_facet_bytes = 50;

std::uint64_t facets_stated_in(std::string_view header) {
  return number_at<std::uint32_t>(header.data() + stl_comment_bytes, std::endian::little);
}

/// Whether each label is a facet's one property, the name of its solid.
std::vector<bool> labels_by_solid(const Input& input, const Recorder& recorder) {
  std::vector<bool> by_solid;
  for (const std::string& name : recorder.label_names()) {
    by_solid.push_back(is_one_of(name, {"solid", "object"}));
    if (!by_solid.back() && recorder.requires_label(by_solid.size() - 1))
      input.fail_at(0, fmt::format("facets have no property {}; they have only solid", in_quotes(name)));
  }
  return by_solid;
}

/// Zeros, spaces or line ends, with which some programs fill a file up to a whole block.
bool is_padding(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char c) { return byte(c) <= ' '; });
}

/// Whether the next facet and all after it are padding.
bool is_padding_to_the_end(Input& input) {
  while (is_padding(input.text()))
    if (input.text().size() > limits::line_bytes || !input.load_more()) return input.reaches_end();
  return false;
}

class AsciiStlReader {
public:
  AsciiStlReader(Input& input, const ReadOptions& options) : input_(input), mesh_(input, options) {}

  Dataset read() {
    Lines lines(input_);
    while (std::optional<std::string_view> line = lines.next_with_text())
      while (!line->empty() && !line->starts_with('#')) read_statement(*line);
    if (in_facet_ || in_solid_)
      input_.fail_at(0, fmt::format("the file is cut short, and ends before {}",
                                    in_facet_ ? "a facet does" : "its endsolid"));
    return mesh_.finish();
  }

private:
  /// Takes one off `rest`. Most files have one a line.
  void read_statement(std::string_view& rest) {
    std::string keyword(take_word(rest));
    if (is_one_of(keyword, {"end"})) keyword += take_word(rest);
    if (is_one_of(keyword, {"vertex"})) {
      require(in_facet_, keyword, "outside a facet");
      if (corners_.size() == limits::corners)
        input_.fail(fmt::format("the facet has more than the limit of {} corners", limits::corners));
      corners_.push_back(take_point(rest, input_));
    } else if (is_one_of(keyword, {"facet"})) {
      require(!in_facet_, keyword, "before the last facet has ended");
      in_facet_ = true;
      skip_normal(rest);
    } else if (is_one_of(keyword, {"endfacet"})) {
      require(in_facet_, keyword, "outside a facet");
      mesh_.add_face(corners_, labels_);
      corners_.clear();
      in_facet_ = false;
    } else if (is_one_of(keyword, {"solid", "endsolid"})) {
      require(!in_facet_, keyword, "before the last facet has ended");
      in_solid_ = is_one_of(keyword, {"solid"});
      for (std::size_t k = 0; k < labels_.size(); ++k)
        if (by_solid_[k]) labels_[k] = trim(rest);
      rest = "";
    } else if (is_one_of(keyword, {"color"})) {
      rest = "";
    } else if (!is_one_of(keyword, {"outer", "loop", "endloop"})) {
      input_.fail(fmt::format("{} is not a keyword of STL", in_quotes(keyword)));
    }
  }

  /// It may be missing, or hold whatever a C library prints for NaN.
  static void skip_normal(std::string_view& rest) {
    for (std::string_view ahead = rest; !is_one_of(take_word(ahead), {"", "outer", "vertex"});) rest = ahead;
  }

  void require(bool holds, std::string_view keyword, std::string_view fault) const {
    if (!holds) input_.fail(fmt::format("{} comes {}", in_quotes(keyword), fault));
  }

  Input& input_;
  Mesh mesh_;
  std::vector<bool> by_solid_ = labels_by_solid(input_, mesh_.recorder());
  Labels labels_ = Labels(by_solid_.size());
  bool in_solid_ = false, in_facet_ = false;
  std::vector<Point> corners_;
};

}  // namespace

bool looks_like_stl(std::string_view text) {
  bool has_begun = false;
  while (!text.empty()) {
    std::string_view line = trim(take_line(text));
    const std::string_view keyword = take_word(line);
    if (keyword.empty() || keyword.starts_with('#') || keyword.starts_with("```")) continue;
    if (has_begun) return is_one_of(keyword, {"facet", "endsolid", "color"});
    if (!is_one_of(keyword, {"solid"})) return false;
    has_begun = true;
  }
  return false;
}

/// Binary STL has no signature. Its length gives it away, unless it is damaged or comes through a pipe.
bool looks_like_binary_stl(const Input& input, bool is_said_to_be) {
  const std::string_view bytes = input.text();
  if (has_length_of_binary_stl(input)) return true;
  if (bytes.size() < stl_header_bytes || !encoding_marked_in(bytes).empty()) return false;
  // Text has no zero byte, unless it is UTF-16 or UTF-32, and no control character where the count's highest
  // byte would be.
  if (byte(bytes[stl_header_bytes - 1]) >= '\t' && bytes[stl_comment_bytes - 1] != '\0') return false;
  const auto zeros_from = [&](std::size_t at) {
    std::size_t zeros = 0;
    for (; at < stl_header_bytes; at += 2) zeros += bytes[at] == '\0' && bytes[at ^ 1] != '\0';
    return zeros;
  };
  if (std::max(zeros_from(0), zeros_from(1)) > stl_header_bytes / 4) return false;
  if (is_said_to_be || input.file_bytes() == 0) return true;
  const std::uint64_t facets = facets_stated_in(bytes);
  return stl_header_bytes + stl_facet_bytes * std::max<std::uint64_t>(facets, 1) <= input.file_bytes() &&
         !is_padding(bytes.substr(stl_header_bytes)) &&
         bytes.find('\0', stl_header_bytes) != std::string_view::npos;
}

bool has_length_of_binary_stl(const Input& input) {
  return input.text().size() >= stl_header_bytes &&
         input.file_bytes() == stl_header_bytes + stl_facet_bytes * facets_stated_in(input.text());
}

Dataset read_ascii_stl(Input& input, const ReadOptions& options) {
  return AsciiStlReader(input, options).read();
}

Dataset read_binary_stl(Input& input, const ReadOptions& options) {
  const std::uint64_t facets = facets_stated_in(input.text());
  if (facets > limits::records)
    input.fail_at(0, fmt::format("the file has more than the limit of {} records", limits::records));
  input.skip(stl_header_bytes, 0);

  Mesh mesh(input, options);
  const Labels labels(labels_by_solid(input, mesh.recorder()).size());
  // A program that writes as it goes leaves the count at 0, and the file's length then gives it.
  for (std::uint64_t facet = 0; facets == 0 ? !is_padding_to_the_end(input) : facet < facets; ++facet) {
    const char* bytes = take_bytes(input, stl_facet_bytes);
    if (!bytes)
      input.fail_at(0, facets == 0 ? fmt::format("this binary STL is cut short within facet {}", facet)
                                   : fmt::format("this binary STL is cut short: it has {} of its {} facets",
                                                 facet, facets));
    bytes += stl_normal_bytes;
    std::array<Point, 3> corners{};
    for (Point& corner : corners)
      for (double& coordinate : corner) {
        coordinate = number_at<float>(bytes, std::endian::little);
        bytes += sizeof(float);
        if (!std::isfinite(coordinate))
          input.fail_at(0, fmt::format("in this binary STL, facet {} (counting from 0) has the coordinate {}",
                                       facet, coordinate));
      }
    mesh.add_face(corners, labels);
  }
  if (!is_padding_to_the_end(input) && input.load(stl_facet_bytes))
    input.fail_at(0,
                  fmt::format("this binary STL goes on beyond the {} facets that its header states", facets));
  if (!input.text().empty())
    mesh.recorder().note(0, counted(input.text().size(), "byte after the last facet is ignored",
                                    "bytes after the last facet are ignored"));
  return mesh.finish();
}

}  // namespace abut::io
