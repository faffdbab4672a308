#pragma once

#include <llvm/IR/Module.h>

namespace claro::compiler::nvptx {

/// Only the kernel can ask about the launch, and a recursive function cannot be inlined into it. So the answers that
/// the other functions need become their parameters.
/// Expects: all else inlined.  Guarantees: `kernel` alone calls primitives.
void pass_answers_to_callees(llvm::Function& kernel);

bool has_recursion(llvm::Module& module);

}  // namespace claro::compiler::nvptx
