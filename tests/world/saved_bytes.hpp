// What the tests and the fuzzer of `load` share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include <abut/error.hpp>
#include <abut/world.hpp>

#include "world/core.hpp"

namespace abut::testing {

using Bytes = std::vector<std::byte>;

inline constexpr std::size_t version_offset = 8, length_offset = 12, body_offset = 20;

inline void put_number(Bytes& bytes, std::size_t offset, std::uint64_t value, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) bytes[offset + i] = static_cast<std::byte>(value >> 8 * i);
}

/// A bit at a time, as the definition has it.
inline std::uint32_t crc32(std::span<const std::byte> bytes) {
  std::uint32_t sum = ~0U;
  for (const std::byte byte : bytes) {
    sum ^= std::to_integer<std::uint32_t>(byte);
    for (int bit = 0; bit < 8; ++bit) sum = (sum & 1) != 0 ? sum >> 1 ^ 0xEDB88320 : sum >> 1;
  }
  return ~sum;
}

/// Makes the length and the checksum right, so that the loader has only its own wits.
inline Bytes resealed(Bytes bytes) {
  if (bytes.size() < body_offset + 4) return bytes;
  put_number(bytes, length_offset, bytes.size(), 8);
  put_number(bytes, bytes.size() - 4, crc32(std::span(bytes).first(bytes.size() - 4)), 4);
  return bytes;
}

/// False if the bytes are refused. If not, the world must be sound through all that follows, or this aborts.
template <std::size_t D, class T>
bool loads_and_works(const Bytes& bytes) {
  World<D, T> world;
  try {
    world.load(bytes);
  } catch (const Error&) {
    return false;
  }
  ABUT_CHECK(world.save() == bytes);

  for (int frame = 0; frame < 3; ++frame) {
    detail::WorldAccess::core(world).validate();
    std::vector<Id> ids;
    world.for_each([&](Id id, std::uint64_t) { ids.push_back(id); });
    ABUT_CHECK(ids.size() == world.size());
    std::size_t sides = 0;
    for (const Id id : ids) sides += world.pairs(id).size();
    ABUT_CHECK(frame == 0 || sides == 2 * world.pairs().size());
    ABUT_CHECK(world.ended(~0ULL, ~0ULL).size() <= world.ended().size());
    ABUT_CHECK(world.nearest({}, ids.size()).size() <= ids.size());

    if (ids.size() % 2 == 0) world.shrink_to_fit();
    const Id added = world.add(Sphere<D, T>{{}, 3});
    for (const Id id : ids) ABUT_CHECK(id != added);
    if (!ids.empty()) world.remove(ids[ids.size() / 2]);
    World<D, T> again;
    again.load(world.save());
    world.step();
    again.step();
    ABUT_CHECK(again.save() == world.save());
  }
  return true;
}

}  // namespace abut::testing
