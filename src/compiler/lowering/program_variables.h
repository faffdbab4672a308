#pragma once

#include <llvm/ADT/MapVector.h>

#include "abi/program_info.h"

namespace llvm {
class GlobalVariable;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Kernels are compiled one by one, so the variables that they share live in one block that the runtime owns: every
/// mutable program-scope variable, and each constant that points to one or that one points to.
class ProgramVariables {
 public:
  /// Needs only the module's variables, so its functions may be unread.
  explicit ProgramVariables(llvm::Module& module);

  [[nodiscard]] auto list() const { return llvm::make_first_range(offsets_); }

  /// Throws std::runtime_error for an initialiser that is not plain data and addresses.
  [[nodiscard]] abi::VariableBlock describe() const;

  /// Replaces each variable by its place in the block, and erases it.
  /// Expects: every function that is still needed has been read.
  void lower();

 private:
  llvm::Module& module_;
  llvm::MapVector<llvm::GlobalVariable*, uint64_t> offsets_;
  uint64_t bytes_ = 0;
};

}  // namespace claro::compiler
