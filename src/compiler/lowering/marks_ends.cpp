#include "compiler/lowering/marks_ends.h"

#include <llvm/IR/IRBuilder.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {

using namespace llvm;

void mark_ends(Module& module) {
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (function->getCallingConv() != CallingConv::SPIR_KERNEL && !function->getName().starts_with(kKernelBodyPrefix))
      continue;
    for (BasicBlock& block : *function) {
      Instruction* end = block.getTerminator();
      if (isa<ReturnInst>(end) && end->getDebugLoc() && end->getDebugLoc().getLine() != 0)
        IRBuilder<>(end).CreateCall(declare_opaque(module, mark::kEnd.str(), end->getType(), {}));
    }
  }
}

}  // namespace claro::compiler
