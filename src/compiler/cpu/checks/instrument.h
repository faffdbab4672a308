#pragma once

#include "abi/cpu_kernel.h"
#include "compiler/cpu/optimizer.h"
#include "compiler/cpu/regions.h"

namespace claro::compiler {

/// Replaces the marks of lowering/marks.h by checks, in an item function and its callees.
/// Guarantees: an access that fails its check is reported and left out; a load then gives zeros.
/// Order: before any pass that takes accesses to be in bounds.
abi::CheckTables add_checks(llvm::Function& item, const abi::KernelInfo& kernel, const abi::CpuVariant& variant,
                            Optimizer& optimizer);

/// As split_at_barriers, for a function that add_checks has made `tables` for, and completes those.
Regions split_checked_item(llvm::Function& item, const abi::KernelInfo& kernel, abi::CheckTables& tables);

}  // namespace claro::compiler
