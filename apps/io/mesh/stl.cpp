// STL, ASCII and binary: a box for each facet.
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/mesh/lines.hpp"
#include "io/mesh/mesh.hpp"

namespace abut::io {
namespace {

// A binary file is a comment and a count, and for each facet a normal, three corners and two spare bytes.
constexpr std::size_t stl_comment_bytes = 80, stl_header_bytes = 84, stl_normal_bytes = 12,
                      stl_facet_bytes = 50;

std::uint64_t facets_stated_in(std::string_view header) {
  return number_at<std::uint32_t>(header.data() + stl_comment_bytes, std::endian::little);
}

/// Whether a name given for --id or --group-by is that of a facet's one property.
bool names_the_solid(const Input& input, const std::string& name, bool required) {
  const bool is_solid = is_one_of(name, {"solid", "object"});
  if (!is_solid && !name.empty() && required)
    input.fail_at(0, fmt::format("facets have no property {}; they have only solid", in_quotes(name)));
  return is_solid;
}

class AsciiStlReader {
public:
  AsciiStlReader(Input& input, const ReadOptions& options) : input_(input), options_(options) {}

  Dataset read() {
    Lines lines(input_);
    while (std::optional<std::string_view> line = lines.next_with_text())
      while (!line->empty() && !line->starts_with('#')) read_statement(*line);
    if (in_facet_ || (in_solid_ && mesh_.recorder().records() == 0))
      input_.fail_at(0, "the file is cut short, and ends before a facet does");
    if (in_solid_) mesh_.recorder().note(0, "there is no endsolid, so the file may be cut short");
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
      const std::string_view solid = solid_;
      mesh_.add_face(corners_, is_id_ ? solid : "", is_group_ ? solid : "");
      corners_.clear();
      in_facet_ = false;
    } else if (is_one_of(keyword, {"solid", "endsolid"})) {
      require(!in_facet_, keyword, "before the last facet has ended");
      in_solid_ = is_one_of(keyword, {"solid"});
      solid_ = trim(std::exchange(rest, ""));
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
  const ReadOptions& options_;
  Mesh mesh_{input_, options_};
  bool is_id_ = names_the_solid(input_, options_.id, options_.id_required);
  bool is_group_ = names_the_solid(input_, options_.group_by, true);
  bool in_solid_ = false, in_facet_ = false;
  std::string solid_;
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

// Text has no zero byte, and no control character where the count's highest byte would be.
bool starts_like_binary_stl(std::string_view bytes) {
  if (bytes.size() < stl_header_bytes) return false;
  return static_cast<unsigned char>(bytes[stl_header_bytes - 1]) < '\t' ||
         bytes.substr(0, stl_comment_bytes).ends_with('\0');
}

bool has_length_of_binary_stl(const Input& input) {
  return input.text().size() >= stl_header_bytes &&
         input.file_bytes() == stl_header_bytes + stl_facet_bytes * facets_stated_in(input.text());
}

Dataset read_ascii_stl(Input& input, const ReadOptions& options) {
  return AsciiStlReader(input, options).read();
}

Dataset read_binary_stl(Input& input, const ReadOptions& options) {
  names_the_solid(input, options.id, options.id_required);
  names_the_solid(input, options.group_by, true);
  const std::uint64_t facets = facets_stated_in(input.text());
  if (facets > limits::records)
    input.fail_at(0, fmt::format("the file has more than the limit of {} records", limits::records));
  input.skip(stl_header_bytes, 0);

  Mesh mesh(input, options);
  for (std::uint64_t facet = 0; facet < facets; ++facet) {
    const char* bytes = take_bytes(input, stl_facet_bytes);
    if (!bytes)
      input.fail_at(0,
                    fmt::format("this binary STL is cut short: it has {} of its {} facets", facet, facets));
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
    mesh.add_face(corners, "", "");
  }
  if (take_bytes(input, stl_facet_bytes))
    input.fail_at(0,
                  fmt::format("this binary STL goes on beyond the {} facets that its header states", facets));
  if (!input.text().empty())
    mesh.recorder().note(0, counted(input.text().size(), "byte after the last facet is ignored",
                                    "bytes after the last facet are ignored"));
  return mesh.finish();
}

}  // namespace abut::io
