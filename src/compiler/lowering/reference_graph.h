#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include <vector>

namespace llvm {
class GlobalValue;
class Module;
}  // namespace llvm

namespace claro::compiler {

using GlobalSet = llvm::SetVector<llvm::GlobalValue*>;

/// Which functions and variables refer to which. It reads each body once, and loads it first if the module is lazy.
class ReferenceGraph {
 public:
  /// The roots and all that they lead to. Throws std::runtime_error if a body cannot be loaded.
  GlobalSet reachable_from(llvm::ArrayRef<llvm::GlobalValue*> roots);

 private:
  llvm::DenseMap<llvm::GlobalValue*, std::vector<llvm::GlobalValue*>> references_;
};

/// Deletes what `roots` do not lead to, without loading it. Afterwards the module is no longer lazy.
void delete_unreachable(llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots);

}  // namespace claro::compiler
