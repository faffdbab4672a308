#pragma once

#include <llvm/IR/Instructions.h>

namespace claro::compiler {

/// Makes work-items pass through added blocks on their way. While it lives, every value that crosses an edge is in a
/// variable, so edges may change freely.
class Rerouting {
 public:
  struct Edge {
    llvm::BasicBlock *from, *to;
  };
  /// A block that passes each work-item on to where it was going.
  struct Junction {
    llvm::BasicBlock* block;
    llvm::Value* choice;  ///< an index into `targets`
    llvm::SmallVector<llvm::BasicBlock*> targets;
    llvm::SmallVector<llvm::BasicBlock*> approaches;  ///< for each edge, the block that now leads to the junction
  };

  explicit Rerouting(llvm::Function& function);
  Rerouting(const Rerouting&) = delete;
  ~Rerouting();

  /// `edges` are distinct.
  Junction join(llvm::ArrayRef<Edge> edges);
  /// It becomes values with the rest.
  llvm::AllocaInst* variable(llvm::Type* type);

 private:
  llvm::Function& function_;
  llvm::SmallVector<llvm::AllocaInst*> variables_;
};

}  // namespace claro::compiler
