#pragma once

#include "compiler/cpu/checks/stored_origins.h"

namespace claro::compiler {

/// Follows unwritten values from memory to their uses, and reports those: a branch of the source, an address, an atomic
/// update, and a store that leaves the group. What is only read, computed with or kept is no fault.
/// With a `local_granule` of 0, local memory counts as written.
/// Expects: marks, and that an access runs only if it is in bounds.
void check_unwritten_values(llvm::Function& function, llvm::ArrayRef<CheckedAccess> accesses, uint32_t local_granule,
                            Provenance& provenance, CheckBuilder& builder, Tables& tables);

}  // namespace claro::compiler
