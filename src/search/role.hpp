#pragma once

namespace abut::detail {

/// Which set a kernel's list of boxes is from, and so on which side of a Pair its indices go.
enum class Role { alone, first_set, second_set };

}  // namespace abut::detail
