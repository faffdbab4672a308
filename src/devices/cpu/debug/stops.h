#pragma once

// The driver's answers to abi::stop. Code stops only under `claro run --debug`, in a process that has a debugger.

#include <cstdint>
#include <functional>
#include <string_view>

#include "abi/kernel_fault.h"

namespace claro::cpu {

/// The address of one of abi::stop's functions, or 0.
uintptr_t find_stop_hook(std::string_view name);

/// True if the fault must be told at once, since it is the first of its kind at its place, and this thread's kernel is
/// to stop if it is shown.
bool stop_for_fault(const std::function<abi::KernelFault()>& describe);

}  // namespace claro::cpu
