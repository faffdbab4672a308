#pragma once

// The processor's instructions that C++ cannot spell, for x86-64.

#include <cstdint>

namespace claro::arch {

/// For each round of a loop that polls.
inline void pause() { __builtin_ia32_pause(); }

inline uint64_t cycle_counter() { return __builtin_ia32_rdtsc(); }

/// While it lives, this thread rounds to nearest, keeps subnormal numbers and traps nothing.
class StandardFloatMode {
 public:
  StandardFloatMode() {
    if ((host_mode_ & ~kRaisedFlags) != kStandard) __builtin_ia32_ldmxcsr(kStandard);
  }
  ~StandardFloatMode() {
    if (__builtin_ia32_stmxcsr() != host_mode_) __builtin_ia32_ldmxcsr(host_mode_);
  }
  StandardFloatMode(const StandardFloatMode&) = delete;

 private:
  static constexpr unsigned kStandard = 0x1f80, kRaisedFlags = 0x3f;

  unsigned host_mode_ = __builtin_ia32_stmxcsr();
};

}  // namespace claro::arch
