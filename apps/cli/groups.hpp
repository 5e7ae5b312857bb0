// Sorts shapes into the groups of --group-by.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/dataset.hpp"

namespace abut::cli {

/// One file's shapes, listed group by group, and ascending within each group.
struct Groups {
  std::vector<std::uint32_t> members;
  std::vector<std::uint32_t> starts;  ///< Group g is members[starts[g]] up to members[starts[g + 1]].

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const std::uint32_t> operator[](std::size_t group) const {
    return std::span(members).subspan(starts[group], starts[group + 1] - starts[group]);
  }
};

/// Equal labels get the same group in both files, in the order in which they first appear.
std::array<Groups, 2> group_by_label(const io::TextColumn& first, const io::TextColumn& second);

}  // namespace abut::cli
