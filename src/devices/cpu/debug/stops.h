#pragma once

// The driver's answers to abi::stop. Code stops only under `claro run --debug`, in a process that has a debugger.

#include <cstdint>
#include <functional>
#include <string_view>

#include "abi/kernel_fault.h"

namespace claro::cpu {

/// The address of one of abi::stop's functions, or 0.
uintptr_t find_stop_hook(std::string_view name);

/// True if this thread's kernel will now stop, since the fault is the first of its kind at its place. The fault should
/// then be told at once.
bool stop_for_fault(const std::function<abi::KernelFault()>& describe);

}  // namespace claro::cpu
