#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/shapes.hpp>

#include "support/buffer.hpp"

namespace abut::detail {

/// One set's boxes within a region.
template <std::size_t D, class T>
struct Members {
  std::span<const Box<D, T>> boxes;
  /// Each box's index in the input. Null for the whole input.
  const std::int32_t* ids = nullptr;
  /// For each box, a bit for every axis on which it began before the region. A pair belongs to the region
  /// that holds the greater of its mins on every axis, so two boxes that share a bit are another's pair.
  const std::uint8_t* earlier = nullptr;

  [[nodiscard]] std::size_t size() const { return boxes.size(); }
};

/// The memory behind some Members.
template <std::size_t D, class T>
struct MemberStore {
  Buffer<Box<D, T>> boxes;
  Buffer<std::int32_t> ids;
  Buffer<std::uint8_t> earlier;

  void reserve(std::size_t size) { boxes.reserve(size), ids.reserve(size), earlier.reserve(size); }
  [[nodiscard]] std::size_t bytes() const { return boxes.bytes() + ids.bytes() + earlier.bytes(); }
  [[nodiscard]] Members<D, T> members(std::size_t begin, std::size_t end) const {
    return {{boxes.data() + begin, end - begin}, ids.data() + begin, earlier.data() + begin};
  }
};

/// A search for the pairs that belong to one part of space: at first all of it, then a tile, and so on.
template <std::size_t D, class T>
struct Region {
  std::array<Members<D, T>, 2> members;
  std::size_t sets = 1;

  // How it was reached. They limit the recursion where the samples keep misleading.
  int depth = 0;
  int stalls = 0;        ///< cuts that left most of the boxes together
  double copies = 1;     ///< entries made for each box of the input
  bool grouped = false;  ///< by Tactic::by_shape, which is tried once

  [[nodiscard]] std::size_t size() const { return members[0].size() + members[1].size(); }

  [[nodiscard]] std::uint64_t possible_pairs() const {
    const std::uint64_t n = members[0].size();
    return sets == 2 ? n * members[1].size() : n * (n - 1) / 2;
  }

  /// Possible pairs for each box.
  [[nodiscard]] double partners() const {
    return static_cast<double>(possible_pairs()) / static_cast<double>(size());
  }
};

}  // namespace abut::detail
