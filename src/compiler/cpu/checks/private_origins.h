#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IntrinsicInst.h>

#include <deque>

#include "compiler/cpu/checks/provenance.h"

namespace claro::compiler {

/// A private variable that stays in memory, and all of whose accesses are plain to see. Variables that one pointer may
/// lead to count as parts of one.
struct PrivateVariable {
  struct Part {
    llvm::AllocaInst* variable;
    uint64_t start;
    llvm::Value* object;  ///< as in a Reach
  };

  llvm::SmallVector<Part, 1> parts;
  uint64_t bytes = 0;
  uint64_t granule = sizeof(uint64_t);            ///< the bytes that one origin stands for
  llvm::SmallVector<llvm::Instruction*> readers;  ///< loads and copies
  bool holds_own_addresses = false;
  bool may_be_unwritten = false;
  llvm::AllocaInst* origins = nullptr;

  /// The address of its origins, which are made at the first call.
  llvm::Value* log();
  /// From the start of its first part.
  llvm::Value* offset_of(llvm::Value* pointer, const Reach& reach, llvm::IRBuilder<>& builder) const;
};

/// The variables of one function whose origins can be kept. Any other counts as written.
class PrivateVariables {
 public:
  /// Expects: marks.
  PrivateVariables(llvm::Function& function, Provenance& provenance);

  /// Null unless `pointer` leads into one of them.
  [[nodiscard]] PrivateVariable* at(const llvm::Value* pointer) const { return by_pointer_.lookup(pointer); }

 private:
  std::deque<PrivateVariable> variables_;
  llvm::DenseMap<const llvm::Value*, PrivateVariable*> by_pointer_;
};

/// The size of the words in which a copy or a fill can be followed.
uint64_t word_of(const llvm::MemIntrinsic& block);

}  // namespace claro::compiler
