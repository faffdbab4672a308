#pragma once

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Function.h>

namespace claro::compiler {

inline bool has_loops(const llvm::Function& definition) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(definition, back_edges);
  return !back_edges.empty();
}

}  // namespace claro::compiler
