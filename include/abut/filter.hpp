#pragma once

#include <cstdint>
#include <optional>

#include <abut/id.hpp>

namespace abut {

/// Which objects of a World may pair. A pair needs each side's category to share a bit with the other's mask.
struct Filter {
  std::uint64_t category = 1;  ///< What the object is.
  std::uint64_t mask = ~0ULL;  ///< What it pairs with.
  std::uint32_t group = 0;     ///< Unless 0, it never pairs with an object of the same group.

  friend bool operator==(const Filter&, const Filter&) = default;
};

/// Which objects a query sees. The objects' own masks play no part.
struct QueryFilter {
  std::uint64_t mask = ~0ULL;      ///< An object's category must share a bit with this.
  Id ignore{};                     ///< One object to pass over, such as the one that asks. It may be stale.
  std::uint32_t ignore_group = 0;  ///< Unless 0, the objects of this group are passed over.
  /// Whether a shape that only touches counts, in this query. By default, as the world's option says.
  std::optional<bool> touching{};  // NOLINT(*-redundant-member-init): callers may then leave it out unwarned
  /// For casts: a hit at t = 0 is dropped unless the cast goes into it, with `dot(normal, delta) < 0`.
  bool skip_leaving = false;
};

}  // namespace abut
