#pragma once

#include "abi/kernel_fault.h"
#include "rules/failure.h"

namespace claro::api {

/// Says who did what to which memory. The kernel and the line are left to whoever shows it.
rules::Failure word_fault(const abi::KernelFault& fault);

}  // namespace claro::api
