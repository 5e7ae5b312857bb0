// Turns a kernel's bits into pairs. Highway includes this once for each instruction set.
#if defined(ABUT_SEARCH_HIT_LIST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_SEARCH_HIT_LIST_INL
#undef ABUT_SEARCH_HIT_LIST_INL
#else
#define ABUT_SEARCH_HIT_LIST_INL
#endif

#include <array>
#include <cstddef>
#include <cstdint>

#include "search/pair_output.hpp"
#include "search/role.hpp"
#include "simd/lanes-inl.hpp"
#include "support/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

/// A hit is a box's id, a position in another list, and a word with a bit for each box from that position
/// on that it pairs with.
class HitList {
public:
  /// `role` is that of the hits' own boxes. `other_ids` is null if positions in the other list are ids.
  /// `settle`, if there is one, has the last word on each pair.
  HitList(Role role, const std::int32_t* other_ids, PairOutput::Refine settle, PairOutput& output)
      : role_(role), other_ids_(other_ids), settle_(settle), output_(output) {}

  /// Adds nothing if `bits` is 0.
  HWY_INLINE void add(std::uint32_t bits, std::int32_t id, std::size_t first) {
    bits_[size_] = static_cast<std::int32_t>(bits);
    ids_[size_] = id;
    firsts_[size_] = static_cast<std::int32_t>(first);
    size_ += bits != 0;
    if (HWY_UNLIKELY(size_ >= 2 * full_size)) write();
  }

  /// Adds the `real` lanes whose bits are not 0. Call `write_if_full` at least once every 256 lanes, at
  /// places that do not depend on the width of a vector.
  HWY_INLINE void add(Ints bits, Ints ids, Ints firsts, hn::Mask<IntTag> real) {
    size_ += append(bits, ids, firsts, real, size_);
  }

  HWY_INLINE void write_if_full() {
    if (size_ >= full_size) write();
  }

  /// Empties the list: takes one bit from every hit that has any left, round after round.
  HWY_NOINLINE void write() {
    for (std::size_t count = size_; count > 0;) {
      Pair* const pairs = output_.room(count + int_lanes);
      const std::size_t left = role_ == Role::alone       ? write_round<Role::alone>(count, pairs)
                               : role_ == Role::first_set ? write_round<Role::first_set>(count, pairs)
                                                          : write_round<Role::second_set>(count, pairs);
      output_.commit(settle_ ? settle_({pairs, count}) : count);
      count = left;
    }
    size_ = 0;
  }

private:
  static constexpr std::size_t full_size = 384;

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

  template <Role role>
  HWY_INLINE std::size_t write_round(std::size_t count, Pair* pairs) {
    const std::int32_t* const other_ids = other_ids_;
    std::size_t left = 0;
    for (std::size_t i = 0; i < count; i += int_lanes) {
      const Ints bits = load(&bits_[i]), own = load(&ids_[i]), first = load(&firsts_[i]);
      const auto real = lanes_below(i, count);
      const Ints lowest = hn::And(bits, hn::Sub(splat(0), bits));
      const Ints position = hn::IfThenElseZero(real, hn::Add(first, bit_position(lowest)));
      const Ints other = other_ids ? hn::GatherIndex(IntTag(), other_ids, position) : position;
      const Ints a = role == Role::alone ? hn::Min(own, other) : role == Role::first_set ? own : other;
      const Ints b = role == Role::alone ? hn::Max(own, other) : role == Role::first_set ? other : own;
      prefetch_stream(pairs + i, int_lanes);
      hn::StoreInterleaved2(a, b, IntTag(), reinterpret_cast<std::int32_t*>(pairs + i));
      left += append(hn::Xor(bits, lowest), own, first, real, left);
    }
    return left;
  }

  alignas(64) std::array<std::int32_t, 2 * full_size + 16> bits_, ids_, firsts_;
  std::size_t size_ = 0;
  Role role_;
  const std::int32_t* other_ids_;
  PairOutput::Refine settle_;
  PairOutput& output_;
};

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
