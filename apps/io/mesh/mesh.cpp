#include "io/mesh/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "io/extent.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace abut::io {

Point take_point(std::string_view& words, const Input& input) {
  Point point{};
  for (double& coordinate : point) {
    const std::string_view word = take_word(words);
    if (word.empty()) input.fail("a vertex needs three coordinates");
    const std::optional<double> value = parse_plain_number(word, '.');
    if (!value || !std::isfinite(*value))
      input.fail(fmt::format("the coordinate {} is not a finite number{}", in_quotes(word),
                             parse_plain_number(word, ',') && !value ? " with a decimal point" : ""));
    coordinate = *value;
  }
  return point;
}

Mesh::Mesh(const Input& input, const ReadOptions& options, bool is_flat)
    : input_(input),
      recorder_(input, options),
      is_flat_(is_flat || options.dimensions == 2),
      keep_corners_(options.keep_corners) {
  if (!is_flat_) recorder_.shapes<Box<3, double>>();
  recorder_.dataset().is_mesh = true;
}

void Mesh::add_face(std::span<const Point> corners, std::string_view id, std::string_view group) {
  if (begin_record(corners.size(), id, group)) set_next_box(corners);
}

void Mesh::add_vertex(const Point& vertex) {
  if (vertices_.size() == limits::records)
    input_.fail(fmt::format("the file has more than the limit of {} vertices", limits::records));
  vertices_.push_back(vertex);
}

void Mesh::add_corner(std::size_t vertex) {
  if (indices_.size() - face_start_ == limits::corners)
    input_.fail(fmt::format("the face has more than the limit of {} corners", limits::corners));
  if (vertex >= vertices_needed_) {
    vertices_needed_ = vertex + 1;
    line_of_most_need_ = input_.line();
  }
  indices_.push_back(static_cast<std::uint32_t>(vertex));
}

void Mesh::end_face(std::string_view id, std::string_view group) {
  const std::size_t corners = indices_.size() - face_start_;
  if (begin_record(corners, id, group)) {
    face_sizes_.push_back(static_cast<std::uint32_t>(corners));
    face_start_ += corners;
  }
  indices_.resize(face_start_);
}

void Mesh::add_point(const Point& point, std::string_view id, std::string_view group) {
  recorder_.dataset().is_mesh = false;
  if (std::ranges::any_of(point, [](double x) { return std::isnan(x); }))
    return recorder_.add_without_geometry("a vertex with a NaN");
  if (is_flat_)
    recorder_.add(Box<2, double>{{point[0], point[1]}, {point[0], point[1]}}, id, group);
  else
    recorder_.add(Box<3, double>{point, point}, id, group);
}

Dataset Mesh::finish(std::size_t first_index) {
  if (vertices_needed_ > vertices_.size())
    input_.fail_at(line_of_most_need_, fmt::format("the face uses vertex {}, but the file has only {}",
                                                   vertices_needed_ - 1 + first_index, vertices_.size()));
  std::vector<Point> corners;
  auto index = indices_.begin();
  for (const std::uint32_t size : face_sizes_) {
    corners.resize(size);
    for (Point& corner : corners) corner = vertices_[*index++];
    set_next_box(corners);
  }
  if (recorder_.records() == 0) recorder_.note(0, "the file has no faces");
  return recorder_.finish();
}

bool Mesh::begin_record(std::size_t corners, std::string_view id, std::string_view group) {
  if (corners < 3)
    recorder_.add_without_geometry("a face with fewer than three vertices");
  else if (is_flat_)
    recorder_.add(Box<2, double>{}, id, group);
  else
    recorder_.add(Box<3, double>{}, id, group);
  return corners >= 3;
}

void Mesh::set_next_box(std::span<const Point> corners) {
  Extent extent;
  for (const Point& corner : corners) extent.add(corner);
  if (is_flat_)
    recorder_.shapes<Box<2, double>>()[boxes_set_++] = extent.box<2>();
  else
    recorder_.shapes<Box<3, double>>()[boxes_set_++] = extent.box<3>();
  if (!keep_corners_) return;
  Dataset& dataset = recorder_.dataset();
  dataset.corners.insert(dataset.corners.end(), corners.begin(), corners.end());
  dataset.corner_starts.push_back(dataset.corners.size());
}

}  // namespace abut::io
