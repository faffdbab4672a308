#pragma once

#include <ucontext.h>

#include <cstdint>

namespace claro::arch {

/// The address of the next instruction, from the third argument of a signal handler.
inline uintptr_t interrupted_at(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
}

}  // namespace claro::arch
