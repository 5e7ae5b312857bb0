// What the readers of meshes share: lines of text or binary numbers in, and a box for each face out.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/recorder.hpp"

namespace abut::io {

class Lines {
public:
  explicit Lines(Input& input) : input_(input) {}

  /// Trimmed, and valid until the next call. Input::line is then its number.
  std::optional<std::string_view> next() {
    input_.skip(0, lines_taken_);
    lines_taken_ = 1;
    while (true) {
      std::string_view rest = input_.text();
      const std::string_view line = take_line(rest);
      input_.check_length(line.size(), "the line");
      if (rest.empty() && input_.load_more()) continue;
      if (input_.text().empty()) return std::nullopt;
      is_unended_ = line.size() == input_.text().size();
      input_.skip(input_.text().size() - rest.size(), 0);
      return trim(line);
    }
  }

  /// Passes over those that are empty or the fence around pasted code.
  std::optional<std::string_view> next_with_text() {
    std::optional<std::string_view> line = next();
    while (line && (line->empty() || line->starts_with("```"))) line = next();
    return line;
  }

  /// Whether the file ends within the last line that was returned.
  [[nodiscard]] bool is_unended() const { return is_unended_; }

private:
  Input& input_;
  std::size_t lines_taken_ = 0;
  bool is_unended_ = false;
};

/// The next `count` bytes, valid until more is loaded; null if the file ends first.
inline const char* take_bytes(Input& input, std::size_t count) {
  if (!input.load(count)) return nullptr;
  const char* const bytes = input.text().data();
  input.skip(count, 0);
  return bytes;
}

template <class Number>
Number number_at(const char* bytes, std::endian order) {
  std::array<char, sizeof(Number)> copy{};
  std::copy_n(bytes, copy.size(), copy.begin());
  if (order != std::endian::native) std::ranges::reverse(copy);
  return std::bit_cast<Number>(copy);
}

/// A record's value for each of Recorder::label_names.
using Labels = std::vector<std::string>;

/// Takes three finite coordinates off `words`, or throws ReadError.
Point take_point(std::string_view& words, const Input& input);

/// Takes faces either by their corners or by the numbers of their vertices, but not both.
class Mesh {
public:
  /// `is_flat` says that the vertices have no z.
  Mesh(const Input& input, const ReadOptions& options, bool is_flat = false);

  void add_face(std::span<const Point> corners, const Labels& labels);

  void add_vertex(const Point& vertex);
  [[nodiscard]] std::size_t vertices() const { return vertices_.size(); }

  /// Whether a face has used a vertex that is yet to come.
  [[nodiscard]] bool awaits_vertices() const { return vertices_needed_ > vertices_.size(); }

  /// Adds to the next face a vertex, counted from 0, that may come later in the file.
  void add_corner(std::size_t vertex);
  void end_face(const Labels& labels);

  /// A record for a vertex that belongs to no mesh: a point, or with a radius a sphere.
  void add_point(const Point& point, std::optional<double> radius, const Labels& labels);

  [[nodiscard]] Recorder& recorder() { return recorder_; }

  /// `first_index` is what the file calls its first vertex.
  [[nodiscard]] Dataset finish(std::size_t first_index = 0);

private:
  /// Adds a record whose box is yet to be set. False if the face is too small to have one.
  bool begin_record(std::size_t corners, const Labels& labels);
  void set_next_box(std::span<const Point> corners);

  const Input& input_;
  Recorder recorder_;
  bool is_flat_, keep_corners_;
  std::size_t boxes_set_ = 0;

  std::vector<Point> vertices_;
  std::vector<std::uint32_t> indices_, face_sizes_;
  std::size_t face_start_ = 0;
  std::size_t vertices_needed_ = 0, line_of_most_need_ = 0;
};

}  // namespace abut::io
