#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Turns memcpy and memset of a constant size into loads and stores, which vectorise where a call runs lane by lane.
/// Order: after SROA has split what it can.
void expand_copies(llvm::Function& function);

}  // namespace claro::compiler
