#pragma once

// Ends a kernel whose recursion would overflow its thread's stack.

#include <functional>

#include "devices/cpu/code.h"

namespace claro::cpu {

/// Gives `run` the value of CpuTask::stack_limit. False if the code reached that, and so was cut short.
bool run_within_stack(const Code& code, const std::function<void(uint64_t stack_limit)>& run);

/// As abi::kOutOfStack.
[[noreturn]] void leave_kernel();

}  // namespace claro::cpu
