// What the readers of meshes share: faces in, a box for each out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "io/recorder.hpp"

namespace abut::io {

/// Takes three finite coordinates off `words`, or throws ReadError.
Point take_point(std::string_view& words, const Input& input);

/// Takes faces either by their corners or by the numbers of their vertices, but not both.
class Mesh {
public:
  /// `is_flat` says that the vertices have no z.
  Mesh(const Input& input, const ReadOptions& options, bool is_flat = false);

  void add_face(std::span<const Point> corners, std::string_view id, std::string_view group);

  void add_vertex(const Point& vertex);
  [[nodiscard]] std::size_t vertices() const { return vertices_.size(); }

  /// Adds to the next face a vertex, counted from 0, that may come later in the file.
  void add_corner(std::size_t vertex);
  void end_face(std::string_view id, std::string_view group);

  /// A record for a vertex that belongs to no mesh.
  void add_point(const Point& point, std::string_view id, std::string_view group);

  [[nodiscard]] Recorder& recorder() { return recorder_; }

  /// `first_index` is what the file calls its first vertex.
  [[nodiscard]] Dataset finish(std::size_t first_index = 0);

private:
  /// Adds a record whose box is yet to be set. False if the face is too small to have one.
  bool begin_record(std::size_t corners, std::string_view id, std::string_view group);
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
