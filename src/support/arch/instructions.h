#pragma once

// The processor's instructions that C++ cannot spell, for x86-64.

#include <cstdint>

namespace claro::arch {

/// For each round of a loop that polls.
inline void pause() { __builtin_ia32_pause(); }

inline uint64_t cycle_counter() { return __builtin_ia32_rdtsc(); }

/// While it lives, this thread rounds to nearest and traps nothing.
class StandardFloatMode {
 public:
  explicit StandardFloatMode(bool flushes_subnormals) {
    const unsigned mode = flushes_subnormals ? kStandard | kFlushResults | kFlushOperands : kStandard;
    if ((host_mode_ & ~kRaisedFlags) != mode) __builtin_ia32_ldmxcsr(mode);
  }
  ~StandardFloatMode() {
    if (__builtin_ia32_stmxcsr() != host_mode_) __builtin_ia32_ldmxcsr(host_mode_);
  }
  StandardFloatMode(const StandardFloatMode&) = delete;

 private:
  static constexpr unsigned kStandard = 0x1f80, kRaisedFlags = 0x3f, kFlushResults = 0x8000, kFlushOperands = 0x40;

  unsigned host_mode_ = __builtin_ia32_stmxcsr();
};

}  // namespace claro::arch
