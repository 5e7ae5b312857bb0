#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include <abut/detail/export.h>

namespace abut {

/// Bad input. `what()` names the item and the cause. The object that threw is still usable.
class ABUT_API Error : public std::invalid_argument {
public:
  enum class Cause {
    not_a_number,
    inverted_box,  ///< min > max
    out_of_range,  ///< min == +inf, max == -inf, or a sphere value that is infinite or beyond 1e150
    negative_radius,
    bad_option,    ///< such as a negative margin
    bad_argument,  ///< such as two lists of unequal length
    too_many,      ///< more shapes than indices can name
    stale_id,      ///< null, removed, or never issued
  };

  /// The index() of an error that is about no one item.
  static constexpr std::size_t no_index = static_cast<std::size_t>(-1);

  Error(Cause cause, std::size_t index, const std::string& message);

  [[nodiscard]] Cause cause() const noexcept { return cause_; }
  /// The item's position in the list that it came in, or `no_index`.
  [[nodiscard]] std::size_t index() const noexcept { return index_; }

private:
  Cause cause_;
  std::size_t index_;
};

}  // namespace abut
