#pragma once

#include <cstdint>
#include <string>

namespace abut::bench {

std::string instruction_set_name(std::int64_t highway_target);

/// The processor, its threads and widest instruction set, and the compiler, in one sentence.
std::string describe_machine();

}  // namespace abut::bench
