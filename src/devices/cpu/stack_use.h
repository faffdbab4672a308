#pragma once

// Which threads have the stack for a kernel. Each uses its own: a host may scan, move or guard it, and so a thread of
// the host must never be found on another.

#include <cstdint>

#include "support/arithmetic.h"
#include "support/threads.h"

namespace claro::cpu {

constexpr size_t kWorkerStackBytes = 16 * kMiB;

/// Whether frames of `bytes` fit on the calling thread's stack. Private arrays are elsewhere, so most are small.
inline bool fits_this_stack(uint64_t bytes) {
  // Any call into a library may take so much, and whoever made a coroutine's stack had to allow for it.
  constexpr uint64_t kOrdinaryCall = 2 * kKiB;
  constexpr uint64_t kForImportsAndSignals = 32 * kKiB;
  return bytes <= kOrdinaryCall || saturating_add(bytes, kForImportsAndSignals) <= free_stack_bytes();
}

/// The same for a thread of the host. Its room may be less than it seems, as when a coroutine's stack is an array on
/// the thread's. A kernel with larger frames is long enough to be worth waking a worker.
inline bool fits_host_stack(uint64_t bytes) {
  constexpr uint64_t kMostBorrowed = 8 * kKiB;
  return bytes <= kMostBorrowed && fits_this_stack(bytes);
}

}  // namespace claro::cpu
