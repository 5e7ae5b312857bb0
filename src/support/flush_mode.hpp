// Whether the processor flushes denormals to zero. Games switch that on, and each thread has its own setting.
#pragma once

#include <cstdint>

namespace abut::detail {

/// The bits of the control register that concern denormals: FTZ and DAZ on x86, FZ and FIZ on AArch64.
enum class FlushMode : std::uint32_t {};

FlushMode flush_mode() noexcept;
/// For the calling thread. `mode` comes from `flush_mode`.
void set_flush_mode(FlushMode mode) noexcept;

/// While it lasts, the calling thread flushes nothing.
class KeepDenormals {
public:
  KeepDenormals() noexcept {
    if (callers_ != FlushMode{}) set_flush_mode({});
  }
  KeepDenormals(const KeepDenormals&) = delete;
  KeepDenormals& operator=(const KeepDenormals&) = delete;
  ~KeepDenormals() {
    if (callers_ != FlushMode{}) set_flush_mode(callers_);
  }

private:
  FlushMode callers_ = flush_mode();
};

}  // namespace abut::detail
