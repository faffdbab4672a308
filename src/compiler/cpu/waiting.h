#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler {

/// Whether a work-item of `module` may wait for another group: a loop whose length is not known at its start has an
/// atomic or volatile read of memory that other groups can write, or a fence. It errs towards yes.
bool may_wait_for_groups(llvm::Module& module);

}  // namespace claro::compiler
