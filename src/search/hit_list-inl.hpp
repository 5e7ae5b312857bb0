// Turns a kernel's bits into pairs. Highway includes this once for each instruction set.
#if defined(ABUT_SEARCH_HIT_LIST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_SEARCH_HIT_LIST_INL
#undef ABUT_SEARCH_HIT_LIST_INL
#else
#define ABUT_SEARCH_HIT_LIST_INL
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "search/pair_output.hpp"
#include "simd/lanes-inl.hpp"
#include "support/assert.hpp"
#include "support/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

/// A hit is a box's id, a position in another list, and a word with a bit for each box from that position
/// on that it pairs with.
class HitList {
public:
  static constexpr std::size_t max_batch = 256;

  /// `role` is that of the hits' own boxes. `other_ids` is null if positions in the other list are ids,
  /// and otherwise has 32 items of padding.
  /// `settle`, if there is one, has the last word on each pair.
  HitList(Role role, const std::int32_t* other_ids, PairOutput::Refine settle, PairOutput& output)
      : role_(role), other_ids_(other_ids), settle_(settle), output_(output) {}

  /// Adds the `real` lanes whose bits are not 0. Call `write_if_full` at least once every `max_batch` lanes,
  /// at places that do not depend on the width of a vector.
  HWY_INLINE void add(Ints bits, Ints ids, Ints firsts, hn::Mask<IntTag> real) {
    ABUT_ASSERT(size_ < full_size + max_batch);
    size_ += append(bits, ids, firsts, real, size_);
  }

  HWY_INLINE void write_if_full() {
    if (size_ >= full_size) write();
  }

  /// Empties the list. For each hit and each bit k of it, the pair is (id, other_ids[first + k]).
  HWY_NOINLINE void write() {
    if (role_ == Role::alone) write_as<Role::alone>();
    if (role_ == Role::first_set) write_as<Role::first_set>();
    if (role_ == Role::second_set) write_as<Role::second_set>();
    size_ = 0;
  }

private:
  /// Hits. With fewer, the last rounds would be mostly empty lanes.
  static constexpr std::size_t full_size = 384;
  static constexpr std::size_t hit_bits = 32;
  /// From this many bits in a hit, on average, taking them all at once beats a round for each.
  static constexpr std::size_t dense_bits = 6;

  template <Role role>
  HWY_INLINE void write_as() {
    if (other_ids_ && is_dense()) return write_whole_hits<role>();
    for (std::size_t count = size_; count > 0;) {
      Pair* const pairs = output_.room(count + int_lanes);
      const std::size_t left = write_round<role>(count, pairs);
      commit(pairs, count);
      count = left;
    }
  }

  HWY_INLINE void commit(Pair* pairs, std::size_t count) {
    output_.commit(settle_ ? settle_({pairs, count}) : count);
  }

  template <Role role>
  static HWY_INLINE void store_pairs(Ints own, Ints other, Pair* pairs) {
    const Ints a = role == Role::alone ? hn::Min(own, other) : role == Role::first_set ? own : other;
    const Ints b = role == Role::alone ? hn::Max(own, other) : role == Role::first_set ? other : own;
    prefetch_stream(pairs, int_lanes);
    hn::StoreInterleaved2(a, b, IntTag(), reinterpret_cast<std::int32_t*>(pairs));
  }

  /// A power of two's logarithm is the exponent of its floating-point form.
  static HWY_INLINE Ints bit_position(Ints power_of_two) {
    const Ints as_float = hn::BitCast(IntTag(), hn::ConvertTo(Tag<float>(), power_of_two));
    return hn::Sub(hn::And(hn::ShiftRight<23>(as_float), splat(0xFF)), splat(127));
  }

  HWY_INLINE std::size_t append(Ints bits, Ints ids, Ints firsts, hn::Mask<IntTag> real, std::size_t at) {
    const Choice choice(hn::And(real, hn::Ne(bits, splat(0))));
    choice.write(bits, &bits_[at]);
    choice.write(ids, &ids_[at]);
    choice.write(firsts, &firsts_[at]);
    return choice.count();
  }

  /// Takes the lowest bit from every hit, and keeps the hits that have any left. Returns how many those are.
  template <Role role>
  HWY_INLINE std::size_t write_round(std::size_t count, Pair* pairs) {
    const std::int32_t* const other_ids = other_ids_;
    std::size_t left = 0;
    for (std::size_t i = 0; i < count; i += int_lanes) {
      const Ints bits = load(&bits_[i]), own = load(&ids_[i]), first = load(&firsts_[i]);
      const auto real = lanes_below(i, count);
      const Ints lowest = hn::And(bits, hn::Sub(splat(0), bits));
      const Ints position = hn::IfThenElseZero(real, hn::Add(first, bit_position(lowest)));
      store_pairs<role>(own, other_ids ? hn::GatherIndex(IntTag(), other_ids, position) : position,
                        pairs + i);
      left += append(hn::Xor(bits, lowest), own, first, real, left);
    }
    return left;
  }

  /// Judged by a few hits from all over the list.
  [[nodiscard]] HWY_INLINE bool is_dense() const {
    constexpr std::size_t samples = 16;
    if (size_ < samples) return false;
    std::size_t bits = 0;
    for (std::size_t i = 0; i < samples; ++i)
      bits += hwy::PopCount(static_cast<std::uint32_t>(bits_[i * size_ / samples]));
    return bits >= dense_bits * samples;
  }

  /// Each hit's bits choose among the 32 ids that they stand for, with no gather.
  template <Role role>
  HWY_INLINE void write_whole_hits() {
    constexpr std::size_t batch = 32;  // hits, whose ids then stay in the fastest cache
    alignas(64) std::array<std::int32_t, batch * hit_bits> owns, others;
    const std::int32_t* const other_ids = other_ids_;
    for (std::size_t begin = 0; begin < size_; begin += batch) {
      std::size_t count = 0;
      for (std::size_t i = begin, end = std::min(size_, begin + batch); i < end; ++i) {
        const auto bits = static_cast<std::uint32_t>(bits_[i]);
        const Ints own = splat(ids_[i]);
        const std::int32_t* const ids = other_ids + firsts_[i];
        for (std::size_t lane = 0; lane < hit_bits; lane += int_lanes) store(own, &owns[count + lane]);
        for (std::size_t lane = 0; lane < hit_bits; lane += int_lanes) {
          const Choice choice(bits >> lane & ((1U << int_lanes) - 1));
          choice.write(load(ids + lane), &others[count]);
          count += choice.count();
        }
      }
      Pair* const pairs = output_.room(count + int_lanes);
      for (std::size_t i = 0; i < count; i += int_lanes)
        store_pairs<role>(load(&owns[i]), load(&others[i]), pairs + i);
      commit(pairs, count);
    }
  }

  alignas(64) std::array<std::int32_t, full_size + max_batch + 16> bits_, ids_, firsts_;
  std::size_t size_ = 0;
  Role role_;
  const std::int32_t* other_ids_;
  PairOutput::Refine settle_;
  PairOutput& output_;
};

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
