#pragma once

// A loop that could wait for another lane may just as well end by itself, and work-items that move in step must then
// leave it together. So a lane gives way to the others only once it seems to be stuck: its accesses keep going to the
// same places, and keep finding the same there.

#include <llvm/Analysis/LoopInfo.h>

#include "compiler/vectorizer/rerouting.h"

namespace claro::compiler {

class Patience {
 public:
  explicit Patience(const llvm::Loop& loop);

  /// Puts two blocks on the loop's back edge. Returns the edge from the second, which only a stuck lane takes.
  Rerouting::Edge add(Rerouting::Edge back, Rerouting& rerouting) const;

 private:
  llvm::SmallVector<llvm::Instruction*> reads_;
  bool may_lock_ = false;
};

}  // namespace claro::compiler
