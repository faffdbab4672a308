#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IntrinsicInst.h>

#include <deque>

namespace claro::compiler {

/// A private variable that stays in memory, and all of whose accesses are plain to see.
struct PrivateVariable {
  llvm::AllocaInst* variable;
  uint64_t granule;                               ///< the bytes that one origin stands for
  llvm::SmallVector<llvm::Instruction*> readers;  ///< loads and copies
  bool may_be_unwritten = false;
  llvm::AllocaInst* origins = nullptr;

  /// The address of its origins, which are made at the first call.
  llvm::Value* log();
};

/// The variables of one function whose origins can be kept. Any other counts as written.
class PrivateVariables {
 public:
  /// Expects: marks.
  explicit PrivateVariables(llvm::Function& function);

  /// Null unless `pointer` leads into one of them.
  [[nodiscard]] PrivateVariable* at(const llvm::Value* pointer) const { return by_pointer_.lookup(pointer); }

 private:
  void add(llvm::AllocaInst& variable);

  std::deque<PrivateVariable> variables_;
  llvm::DenseMap<const llvm::Value*, PrivateVariable*> by_pointer_;
};

/// The size of the words in which a copy or a fill can be followed.
uint64_t word_of(const llvm::MemIntrinsic& block);

}  // namespace claro::compiler
