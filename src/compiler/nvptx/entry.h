#pragma once

#include <llvm/IR/Module.h>

#include "abi/gpu_kernel.h"

namespace claro::compiler::nvptx {

/// All local memory is one dynamic block, since static shared variables may have only 48 KiB. Until `place`, its parts
/// are external variables, which LLVM knows not to overlap and will neither split nor realign.
class SharedLayout {
 public:
  explicit SharedLayout(llvm::Module& module);

  /// A name for the block's start that is taken to overlap nothing else.
  llvm::Constant* new_base();
  [[nodiscard]] bool is_used() const { return !offsets_.empty(); }
  void place();

 private:
  llvm::GlobalVariable* declare(const llvm::Twine& name);

  llvm::Module& module_;
  llvm::StringMap<uint64_t> offsets_;
};

struct EntryPlan {
  const abi::KernelInfo& kernel;
  abi::GpuVariant variant;
  bool takes_table = false;
  uint32_t groups_per_block = 1;
};

/// Makes the function that CUDA launches, as abi/gpu_kernel.h describes it, and erases `kernel`.
/// Expects: `kernel` alone calls the primitives that are left.  Guarantees: none is left.
llvm::Function& make_entry(llvm::Function& kernel, const EntryPlan& plan, SharedLayout& shared);

enum class Hidden : uint8_t { zero, one };
/// Loads that field of the GpuPiece at the start of `entry`.
llvm::Value* load_hidden(Hidden constant, llvm::Function& entry, const EntryPlan& plan);

}  // namespace claro::compiler::nvptx
