#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

#include "compiler/library/properties.h"

namespace claro::compiler {

/// Which function of the library calls which, across its modules.
class LibraryCallGraph {
 public:
  /// Takes out the primitives that only declare a property.
  void add(llvm::Module& module);
  [[nodiscard]] BuiltinProperties properties_of(llvm::StringRef symbol) const;

 private:
  llvm::StringMap<llvm::StringSet<>> callees_;
};

}  // namespace claro::compiler
