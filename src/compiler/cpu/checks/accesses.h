#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <vector>

#include "abi/checks.h"

namespace claro::compiler {

/// A set of abi::Act.
class Acts {
 public:
  void add(abi::Act act) { bits_ |= 1U << static_cast<unsigned>(act); }
  void add(Acts others) { bits_ |= others.bits_; }
  [[nodiscard]] bool has(abi::Act act) const { return (bits_ >> static_cast<unsigned>(act) & 1) != 0; }
  [[nodiscard]] bool has_atomic_write() const { return has(abi::Act::atomic_write) || has(abi::Act::atomic_update); }

 private:
  unsigned bits_ = 0;
};

/// What the mark of an access says that it does.
inline abi::Act marked_act(const llvm::CallInst& mark) {
  return static_cast<abi::Act>(llvm::cast<llvm::ConstantInt>(mark.getArgOperand(2))->getZExtValue());
}

/// One access of the source, and what can be known of it before it runs.
struct MarkedAccess {
  llvm::CallInst* mark;
  llvm::SmallVector<llvm::Instruction*, 1> parts;  ///< what carries it out; a copy may have been split or dropped
  abi::Act act;
  llvm::SmallVector<const llvm::Value*, 1> objects;  ///< that it may be in; null stands for any
  bool may_be_local = false, may_be_global = false, is_local = true;
  bool may_be_buffer = false;  ///< or other memory that has an abi::Watch; it may be constant
  bool precedes_atomic = false, follows_atomic = false;
  /// It reads what its work-item has written since the last barrier. Any race then shows at that write.
  bool reads_own_write = false;
  Acts local_neighbours;  ///< what work-items may do to its local memory between the same barriers

  [[nodiscard]] llvm::Value* pointer() const { return mark->getArgOperand(0); }
  [[nodiscard]] llvm::Value* bytes() const { return mark->getArgOperand(1); }
  /// As the source claims it.
  [[nodiscard]] uint64_t alignment() const {
    return llvm::cast<llvm::ConstantInt>(mark->getArgOperand(3))->getZExtValue();
  }
  /// The store, if this is one plain store.
  [[nodiscard]] llvm::StoreInst* plain_store() const;
  /// A power of two that divides its address and its size.
  [[nodiscard]] uint64_t granule() const;
};

/// By the memory that they fence.
struct Barriers {
  llvm::SmallVector<llvm::Instruction*> local, global;
};

/// Expects: marks, and no unreachable block. Each local barrier comes to end a block.
std::vector<MarkedAccess> find_accesses(llvm::Function& function, const Barriers& barriers);

}  // namespace claro::compiler
