#pragma once

#include <llvm/IR/Module.h>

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

}  // namespace claro::compiler::nvptx
