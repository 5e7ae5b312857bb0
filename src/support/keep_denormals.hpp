// The one guard against flush-to-zero. Games tell the processor to treat denormals, the smallest numbers, as
// zero, and each thread has its own setting. That must change no answer. So every public call that computes
// with coordinates begins with a KeepDenormals, and no code behind it has to think of the other mode.
#pragma once

#include <hwy/base.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#if HWY_ARCH_X86
#include <xmmintrin.h>
#elif defined(_M_ARM64)
#include <intrin.h>
#endif

namespace abut::detail {

/// While it lasts, the calling thread flushes nothing. Workers gives its tasks a guard of their own.
class KeepDenormals {
public:
  KeepDenormals() noexcept : KeepDenormals(true) {}
  /// On some processors, to read the mode takes as long as a small call does. A call that knows that it will
  /// meet no denormal can spare that.
  explicit KeepDenormals(bool is_needed) noexcept
      : callers_bits_(is_needed ? read_control() & flush_bits : 0) {
    if (HWY_UNLIKELY(callers_bits_ != 0)) set_flush_bits(0);
  }
  KeepDenormals(const KeepDenormals&) = delete;
  KeepDenormals& operator=(const KeepDenormals&) = delete;
  ~KeepDenormals() {
    if (HWY_UNLIKELY(callers_bits_ != 0)) set_flush_bits(callers_bits_);
  }

  /// Calls a user's function in the mode that the user had, on the thread that made this guard.
  decltype(auto) call_back(const auto& callback, const auto&... arguments) const {
    if (HWY_LIKELY(callers_bits_ == 0)) return callback(arguments...);
    struct Resume {
      ~Resume() { set_flush_bits(0); }
    } const resume;
    set_flush_bits(callers_bits_);
    return callback(arguments...);
  }

  /// Returns a result that was worked out in registers. A compiler knows nothing of the mode, and could
  /// otherwise put that work off until the guard has gone.
  template <class Result>
  [[nodiscard]] Result finished(Result result) const {
    if (HWY_UNLIKELY(callers_bits_ != 0)) {
      [[maybe_unused]] const Result* volatile const escaped = &result;
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    return result;
  }

private:
#if HWY_ARCH_X86
  static constexpr std::uint64_t flush_bits = 0x8040;  // FTZ and DAZ
  static std::uint64_t read_control() { return _mm_getcsr(); }
  static void write_control(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t flush_bits = 0x1000001;  // FZ and FIZ
  static std::uint64_t read_control() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void write_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#elif defined(_M_ARM64)
  static constexpr std::uint64_t flush_bits = 0x1000001;
  static constexpr int fpcr = 0x5A20;  // ARM64_SYSREG(3, 3, 4, 4, 0)
  static std::uint64_t read_control() { return static_cast<std::uint64_t>(_ReadStatusReg(fpcr)); }
  static void write_control(std::uint64_t bits) { _WriteStatusReg(fpcr, static_cast<std::int64_t>(bits)); }
#else
  static constexpr std::uint64_t flush_bits = 0;
  static std::uint64_t read_control() { return 0; }
  static void write_control(std::uint64_t /*bits*/) {}
#endif

  /// A call with a fence in it, so that the compiler moves no work across the change.
  static HWY_NOINLINE void set_flush_bits(std::uint64_t bits) noexcept {
    write_control((read_control() & ~flush_bits) | bits);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  std::uint64_t callers_bits_;
};

/// Whether a shape or number has a part so near 0, but for 0 itself, that denormals could come of it.
template <class T, class Numbers>
bool has_tiny_part(const Numbers& numbers) {
  using Bits = hwy::MakeUnsigned<T>;
  constexpr auto least_safe = std::bit_cast<Bits>(T{0x1p-40});
  constexpr std::size_t bytes = sizeof(Numbers);
  bool any = false;
  // With the sign shifted out, and 0 wrapped around to the top.
  for (const Bits bits : std::bit_cast<std::array<Bits, bytes / sizeof(T)>>(numbers))
    any |= 2 * bits - 1 < 2 * least_safe;
  return any;
}

}  // namespace abut::detail
