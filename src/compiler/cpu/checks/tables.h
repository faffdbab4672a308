#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>

#include "abi/checks.h"

namespace claro::compiler {

/// Numbers what checked code reports on.
class Tables {
 public:
  explicit Tables(const abi::KernelInfo& kernel) : first_variable_(kernel.arguments.size()) {}

  /// Its line is that of `where`.
  uint32_t add_site(const llvm::Instruction& where, abi::CheckSite site);
  /// `symbol` is the variable's name in the IR, or empty.
  uint32_t add_variable(abi::MemoryObject::Kind kind, llvm::StringRef symbol);
  /// What stamps hold for `site`. Once those numbers run out, the rest share the last, which stands for no site.
  uint32_t number_for_stamps(uint32_t site);

  abi::CheckTables contents;

 private:
  uint32_t first_variable_;
  llvm::DenseMap<std::pair<const llvm::DIFile*, unsigned>, uint32_t> lines_;
};

}  // namespace claro::compiler
