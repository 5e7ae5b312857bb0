// Turns the sweep's verdicts into pairs. Highway includes this once for each instruction set.
#if defined(ABUT_SIMD_HIT_LIST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_SIMD_HIT_LIST_INL
#undef ABUT_SIMD_HIT_LIST_INL
#else
#define ABUT_SIMD_HIT_LIST_INL
#endif

#include <array>
#include <cstddef>
#include <cstdint>

#include "simd/lanes-inl.hpp"
#include "simd/sweep.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

/// A hit is a row, a first column, and a word with a bit for each column from there that the row pairs with.
class HitList {
public:
  /// `settle`, if there is one, has the last word on each pair.
  HitList(Role role, const std::int32_t* column_ids, SettleTies settle, PairOutput& output)
      : role_(role), column_ids_(column_ids), settle_(settle), output_(output) {}

  [[nodiscard]] bool is_full() const { return size_ >= full_size; }

  /// Adds nothing if `bits` is 0.
  HWY_INLINE void add(std::uint32_t bits, std::int32_t row_id, std::size_t column) {
    bits_[size_] = static_cast<std::int32_t>(bits);
    row_ids_[size_] = row_id;
    columns_[size_] = static_cast<std::int32_t>(column);
    size_ += bits != 0;
    if (HWY_UNLIKELY(size_ >= 2 * full_size)) write();
  }

  /// Adds up to 256 rows to a list that is not full. `bits_of(i)` gives a vector of their words, each of
  /// which starts at the column after its row.
  template <class BitsOf>
  HWY_INLINE void add_rows(const std::int32_t* ids, std::size_t first, std::size_t last, BitsOf bits_of) {
    std::size_t size = size_;
    for (std::size_t i = first; i < last; i += int_lanes)
      size += append(bits_of(i), load(ids + i), positions(i + 1), lanes_below(i, last), size);
    size_ = size;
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

  HWY_INLINE std::size_t append(Ints bits, Ints row_ids, Ints columns, hn::Mask<IntTag> real, std::size_t at) {
    const Choice choice(hn::And(real, hn::Ne(bits, splat(0))));
    choice.write(bits, &bits_[at]);
    choice.write(row_ids, &row_ids_[at]);
    choice.write(columns, &columns_[at]);
    return choice.count();
  }

  template <Role role>
  HWY_INLINE std::size_t write_round(std::size_t count, Pair* pairs) {
    const IntTag tag;
    const std::int32_t* const column_ids = column_ids_;
    std::size_t left = 0;
    for (std::size_t i = 0; i < count; i += int_lanes) {
      const Ints bits = load(&bits_[i]), row = load(&row_ids_[i]), first = load(&columns_[i]);
      const Ints lowest = hn::And(bits, hn::Sub(splat(0), bits));
      const auto real = lanes_below(i, count);
      const Ints column = hn::GatherIndex(tag, column_ids, hn::IfThenElseZero(real, hn::Add(first, bit_position(lowest))));
      const Ints a = role == Role::alone ? hn::Min(row, column) : role == Role::first_set ? row : column;
      const Ints b = role == Role::alone ? hn::Max(row, column) : role == Role::first_set ? column : row;
      hn::StoreInterleaved2(a, b, tag, reinterpret_cast<std::int32_t*>(pairs + i));
      left += append(hn::Xor(bits, lowest), row, first, real, left);
    }
    return left;
  }

  alignas(64) std::array<std::int32_t, 2 * full_size + 16> bits_, row_ids_, columns_;
  std::size_t size_ = 0;
  Role role_;
  const std::int32_t* column_ids_;
  SettleTies settle_;
  PairOutput& output_;
};

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
