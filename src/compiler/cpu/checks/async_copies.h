#pragma once

#include "compiler/cpu/checks/check_builder.h"
#include "compiler/cpu/checks/tables.h"

namespace claro::compiler {

/// Replaces the marks of asynchronous copies and of waits for them by calls of the device, which gives out the events.
void check_async_copies(llvm::Function& function, CheckBuilder& builder, Tables& tables);

}  // namespace claro::compiler
