// The queries that a World and a Tree share, from tables to records.
//
// Each takes a subject, which stands for the world or the tree and has these members:
//
//   Vec, Hit, Neighbor, index        the World or Tree, and its types
//   for_row(row, ask)                returns ask(filter) with that query's filter, or ask() for a tree
//   for_rows(first, count, ask)      likewise, with the filters of those queries
//   is_found(neighbor)               false for a place that `nearest_many` left empty
//   name(answers, row, found)        starts a record with the row, and with what names the object
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <abut/plane.hpp>

#include "records.hpp"
#include "table.hpp"

namespace abut::python {

/// Records whose fields have 8 bytes each. _queries.py has their dtypes.
class Answers {
public:
  void add_integer(std::uint64_t value) { words_.push_back(value); }
  void add_real(double value) { add_integer(std::bit_cast<std::uint64_t>(value)); }
  Block release() { return words_.release(); }

private:
  Records<std::uint64_t> words_;
};

/// What a cast reports.
struct CastOptions {
  bool all_hits, depth;
};

/// Brings a batch to the type of what it asks, and checks it. With `deltas`, there is a start and a delta for
/// each query afterwards, where a single one of either served them all.
inline void prepare_batch(Table& starts, Table* deltas, std::size_t dimensions, bool in_double) {
  starts.conform(dimensions, in_double);
  starts.require_valid();
  if (!deltas) return;
  deltas->conform(dimensions, in_double);
  deltas->require_valid();
  if (starts.size() == deltas->size()) return;
  if (starts.size() == 1) return starts.repeat(deltas->size());
  if (deltas->size() == 1) return deltas->repeat(starts.size());
  throw std::invalid_argument("deltas must have 1 row or " + std::to_string(starts.size()) + ", not " +
                              std::to_string(deltas->size()));
}

template <class Subject>
using ScalarOf = Subject::Vec::value_type;
template <class Subject>
inline constexpr std::size_t dimensions_of = std::tuple_size_v<typename Subject::Vec>;

template <class Subject>
auto vectors_for(const Table& table) {
  return table.vectors<dimensions_of<Subject>, ScalarOf<Subject>>();
}

template <class Subject>
auto visit_shapes_for(const Table& table, auto visitor) {
  return table.visit<dimensions_of<Subject>, ScalarOf<Subject>>(visitor);
}

/// The greatest T that is not above `limit`, so that a distance of type T is within both or within neither.
template <class T>
T rounded_down(double limit) {
  if (limit > std::numeric_limits<T>::max() && !std::isinf(limit)) return std::numeric_limits<T>::max();
  const T rounded = static_cast<T>(limit);
  return rounded > limit ? std::nextafter(rounded, T{0}) : rounded;
}

/// The library's matches, which each subject writes in its own way.
template <class Subject>
auto overlaps_in(const Subject& subject, const Table& shapes) {
  return visit_shapes_for<Subject>(shapes, [&](auto list) {
    return subject.for_rows(
        0, list.size(), [&](const auto&... filters) { return subject.index.query_many(list, filters...); });
  });
}

/// `find_all(row, filter...)` returns one query's hits, and `find_first(hits, filters...)` sets the first of
/// each.
template <class Subject>
Block hits_in(const Subject& subject, std::size_t rows, CastOptions options, auto find_all, auto find_first) {
  Answers answers;
  const auto add = [&](std::size_t row, const Subject::Hit& hit) {
    subject.name(answers, row, hit);
    answers.add_real(hit.t);
    for (const double x : hit.normal) answers.add_real(x);
    if (options.depth) answers.add_real(hit.depth);
  };
  if (options.all_hits) {
    for (std::size_t row = 0; row < rows; ++row)
      for (const auto& hit :
           subject.for_row(row, [&](const auto&... filter) { return find_all(row, filter...); }))
        add(row, hit);
  } else {
    std::vector<std::optional<typename Subject::Hit>> hits(rows);
    subject.for_rows(0, rows, [&](const auto&... filters) { find_first(std::span(hits), filters...); });
    for (std::size_t row = 0; row < rows; ++row)
      if (const auto& hit = hits[row]) add(row, *hit);
  }
  return answers.release();
}

template <class Subject>
Block raycast_in(const Subject& subject, const Table& origins, const Table& deltas, CastOptions options) {
  const auto starts = vectors_for<Subject>(origins), moves = vectors_for<Subject>(deltas);
  return hits_in(
      subject, moves.size(), options,
      [&](std::size_t row, const auto&... filter) {
        return subject.index.raycast_all(starts[row], moves[row], filter...);
      },
      [&](auto hits, const auto&... filters) {
        subject.index.raycast_many(starts, moves, hits, filters...);
      });
}

template <class Subject>
Block cast_in(const Subject& subject, const Table& shapes, const Table& deltas, CastOptions options) {
  const auto moves = vectors_for<Subject>(deltas);
  return visit_shapes_for<Subject>(shapes, [&](auto list) {
    return hits_in(
        subject, moves.size(), options,
        [&](std::size_t row, const auto&... filter) {
          return subject.index.cast_all(list[row], moves[row], filter...);
        },
        [&](auto hits, const auto&... filters) { subject.index.cast_many(list, moves, hits, filters...); });
  });
}

template <class Subject>
Block raycast_any_in(const Subject& subject, const Table& origins, const Table& deltas) {
  Records<std::uint8_t> blocked;
  subject.for_rows(0, deltas.size(), [&](const auto&... filters) {
    subject.index.raycast_any_many(vectors_for<Subject>(origins), vectors_for<Subject>(deltas),
                                   blocked.grow(deltas.size()), filters...);
  });
  return blocked.release();
}

template <class Subject>
Block nearest_in(const Subject& subject, const Table& table, std::size_t k, double max_distance) {
  // A batch has k places for each point, however few neighbours are within the limit. So it takes the points
  // in parts, and for a large k each point asks alone, which touches only the places that it fills.
  constexpr std::size_t max_places = std::size_t{1} << 20, max_k_in_batch = 1024;
  const auto points = vectors_for<Subject>(table);
  const auto limit = rounded_down<ScalarOf<Subject>>(max_distance);
  k = std::min(k, subject.index.size());
  const std::size_t part_rows = k > max_k_in_batch ? 1 : max_places / std::max<std::size_t>(k, 1);
  Records<typename Subject::Neighbor> room;
  const auto all_places = room.grow(std::min(part_rows, points.size()) * k);

  Answers answers;
  for (std::size_t first = 0; first < points.size() && k > 0; first += part_rows) {
    const std::size_t rows = std::min(part_rows, points.size() - first);
    auto places = all_places.first(rows * k);
    if (rows == 1) {
      places = subject.for_row(first, [&](const auto&... filter) {
        return subject.index.nearest(points[first], places, limit, filter...);
      });
    } else {
      subject.for_rows(first, rows, [&](const auto&... filters) {
        subject.index.nearest_many(points.subspan(first, rows), k, places, limit, filters...);
      });
    }
    for (std::size_t row = 0; row < rows; ++row) {
      for (const auto& neighbor : places.subspan(row * k, std::min(k, places.size()))) {
        if (!subject.is_found(neighbor)) break;
        subject.name(answers, first + row, neighbor);
        answers.add_real(neighbor.distance);
      }
    }
  }
  return answers.release();
}

/// `offsets` has one for each normal, and a T can hold it.
template <std::size_t D, class T>
std::vector<Plane<D, T>> planes_of(const Table& normals, std::span<const double> offsets) {
  if (offsets.size() != normals.size())
    throw std::invalid_argument("there are " + std::to_string(offsets.size()) + " offsets for " +
                                std::to_string(normals.size()) + " normals");
  std::vector<Plane<D, T>> planes;
  for (const auto& normal : normals.vectors<D, T>()) {
    const double offset = offsets[planes.size()];
    if (std::isnan(offset)) reject_row(planes.size(), "offsets", "nan is not a number");
    planes.push_back({normal, static_cast<T>(offset)});
  }
  return planes;
}

}  // namespace abut::python
