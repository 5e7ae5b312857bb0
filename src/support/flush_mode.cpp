#include "support/flush_mode.hpp"

#if defined(__x86_64__) || defined(__i386__) || defined(_M_X64) || defined(_M_IX86)
#include <xmmintrin.h>
#elif defined(_M_ARM64)
#include <intrin.h>
#endif

namespace abut::detail {
namespace {

#if defined(__x86_64__) || defined(__i386__) || defined(_M_X64) || defined(_M_IX86)
constexpr std::uint64_t flush_bits = 0x8040;
std::uint64_t read_control() { return _mm_getcsr(); }
void write_control(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
constexpr std::uint64_t flush_bits = 0x1000001;
std::uint64_t read_control() {
  std::uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void write_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#elif defined(_M_ARM64)
constexpr std::uint64_t flush_bits = 0x1000001;
constexpr int fpcr = 0x5A20;  // ARM64_SYSREG(3, 3, 4, 4, 0)
std::uint64_t read_control() { return static_cast<std::uint64_t>(_ReadStatusReg(fpcr)); }
void write_control(std::uint64_t bits) { _WriteStatusReg(fpcr, static_cast<std::int64_t>(bits)); }
#else
constexpr std::uint64_t flush_bits = 0;
std::uint64_t read_control() { return 0; }
void write_control(std::uint64_t /*bits*/) {}
#endif

}  // namespace

FlushMode flush_mode() noexcept { return static_cast<FlushMode>(read_control() & flush_bits); }

void set_flush_mode(FlushMode mode) noexcept {
  const std::uint64_t bits = read_control(), wanted = (bits & ~flush_bits) | static_cast<std::uint64_t>(mode);
  if (wanted != bits) write_control(wanted);  // a write stalls the processor
}

}  // namespace abut::detail
