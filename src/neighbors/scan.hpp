// The inner loop of a neighbour list: one point against all that lie in the cells around it, in float.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/buffer.hpp"

namespace abut::detail {

/// Sites in columns, each of which can be read a whole vector past its end.
struct SiteColumns {
  static constexpr std::size_t padding = 16;

  std::array<Buffer<float>, 3> position;  ///< z is 0 in 2D.
  Buffer<float> radius;                   ///< Only if each point has its own.
  Buffer<std::int32_t> key;               ///< See PointGrid::key_of.
  bool has_radii = false;

  void reserve(std::size_t count, bool with_radii) {
    has_radii = with_radii;
    for (Buffer<float>& column : position) column.reserve(count + padding);
    key.reserve(count + padding);
    if (with_radii) radius.reserve(count + padding);
  }
};

struct SiteRun {
  std::uint32_t begin, end;
};

/// The sites in and around one cell, side by side.
struct SiteBlock {
  SiteColumns columns;
  Buffer<std::int32_t> sites;  ///< Where each came from.
  Buffer<std::int32_t> hits;
  std::size_t size = 0;
};

void gather_block(const SiteColumns& from, std::span<const SiteRun> runs, SiteBlock& block);

struct ScanQuery {
  std::array<float, 3> position;
  float radius;     ///< The cutoff, or this point's share of it.
  float tolerance;  ///< Bounds the error of a distance.
  std::int32_t key;
  bool full;  ///< Whether every other key is wanted, or only those above this one.
};

/// What a scan writes to `hits`.
enum class Listing { nothing, points, sites };

struct ScanResult {
  std::uint32_t count;  ///< Of the sites that are, or may be, within the cutoff.
  bool certain;         ///< Whether all of them are.
};

ScanResult scan_block(SiteBlock& block, const ScanQuery& query, Listing listing);

}  // namespace abut::detail
