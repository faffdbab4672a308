#pragma once

#include <llvm/IR/PassManager.h>

namespace claro::compiler::nvptx {

/// An unrolled loop computes each address in local memory anew, since LLVM cannot move a constant out of an index that
/// is widened afterwards. But only 32 bits of such an address count. Guarantees: accesses whose addresses differ by
/// constants in those bits share one base. Order: after the last instcombine.
void share_local_addresses(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler::nvptx
