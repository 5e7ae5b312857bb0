// Loads arbitrary bytes as a saved world, with the length and the checksum made right.
#include <cstddef>
#include <cstdint>

#include "world/saved_bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace abut::testing;
  const std::span<const std::byte> given = std::as_bytes(std::span(data, size));
  const Bytes bytes = resealed({given.begin(), given.end()});
  if (!loads_and_works<2, float>(bytes)) loads_and_works<3, double>(bytes);
  return 0;
}
