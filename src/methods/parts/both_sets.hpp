#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "search/broad_phase.hpp"
#include "support/assert.hpp"

namespace abut::detail {

/// The boxes of a search, numbered straight through: the first set, then the second if there is one.
template <std::size_t D, class T>
class BothSets {
public:
  explicit BothSets(const Search<D, T>& search) : first_(search.first), second_(search.second) {
    ABUT_ASSERT(search.two_sets || second_.empty());
  }

  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(first_.size() + second_.size());
  }
  /// 0 or 1.
  [[nodiscard]] std::size_t set_of(std::uint32_t number) const { return number >= first_.size(); }
  /// The box's index within its own set.
  [[nodiscard]] std::uint32_t index_of(std::uint32_t number) const {
    return number < first_.size() ? number : number - static_cast<std::uint32_t>(first_.size());
  }
  const Box<D, T>& operator[](std::uint32_t number) const {
    ABUT_ASSERT(number < size());
    return number < first_.size() ? first_[number] : second_[number - first_.size()];
  }

private:
  std::span<const Box<D, T>> first_, second_;
};

}  // namespace abut::detail
