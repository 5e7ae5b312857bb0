// No vectors here: it is a kernel for the sake of the instructions that count bits.
#include "support/bit_lists.hpp"

#define HWY_TARGET_INCLUDE "support/bit_lists.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

/// Bits are taken eight at a time, whether or not that many are left, so most words take the same path.
std::size_t list_bits(std::span<const std::uint64_t> words, std::uint16_t* positions) {
  constexpr std::uint64_t last_bit = std::uint64_t{1} << (word_bits - 1);
  std::size_t count = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::uint64_t word = words[i];
    std::uint16_t* next = positions + count;
    count += hwy::PopCount(word);
    do {
      for (int k = 0; k < 8; ++k, word &= word - 1)
        *next++ =
            static_cast<std::uint16_t>(i * word_bits + hwy::Num0BitsBelowLS1Bit_Nonzero64(word | last_bit));
    } while (word != 0);
  }
  return count;
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

std::size_t list_set_bits(std::span<const std::uint64_t> words, std::uint16_t* positions) {
  return ABUT_DISPATCH(list_bits)(words, positions);
}

}  // namespace abut::detail
#endif
