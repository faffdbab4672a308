#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringRef.h>

#include "abi/program_info.h"

namespace llvm {
class GlobalValue;
class GlobalVariable;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// The host may ask for `variable` by that name, so it stays even if no kernel uses it.
void export_to_host(llvm::GlobalVariable& variable, llvm::StringRef name);
bool is_exported_to_host(const llvm::GlobalValue& global);

/// Kernels are compiled one by one, so the variables that they share live in one block that the runtime owns: every
/// mutable program-scope variable, and each constant that points to one or that one points to. Constants that
/// point to each other in a ring count as mutable, since PTX cannot initialise them.
class ProgramVariables {
 public:
  /// Needs only the module's variables, so its functions may be unread.
  explicit ProgramVariables(llvm::Module& module);

  [[nodiscard]] auto list() const { return llvm::make_first_range(offsets_); }
  [[nodiscard]] uint64_t offset_of(llvm::GlobalVariable* variable) const { return offsets_.lookup(variable); }

  /// The block ends with a copy of the constants that are exported to the host, and of what they point to.
  /// Throws std::runtime_error for an initialiser that is not plain data and addresses.
  [[nodiscard]] abi::VariableBlock describe() const;

  /// Replaces each variable by its place in the block, and erases it.
  /// Expects: every function that is still needed has been read.
  void lower();

 private:
  void add(llvm::GlobalVariable& variable);

  llvm::Module& module_;
  llvm::MapVector<llvm::GlobalVariable*, uint64_t> offsets_;
  uint64_t bytes_ = 0;
};

}  // namespace claro::compiler
