#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

#include "abi/checks.h"

namespace claro::compiler {

/// Numbers what checked code reports on.
class Tables {
 public:
  explicit Tables(const abi::KernelInfo& kernel) : first_variable_(kernel.arguments.size()) {}

  /// Its line and its calls are those of `where`.
  uint32_t add_site(const llvm::Instruction& where, abi::CheckSite site);
  /// `symbol` is the variable's name in the IR, or empty.
  uint32_t add_variable(abi::MemoryObject::Kind kind, llvm::StringRef symbol);
  /// What stamps hold for `site`, which joins `numbered`. Once those numbers run out, the rest share the last, which
  /// stands for no site.
  static uint32_t number_for_stamps(uint32_t site, std::vector<uint32_t>& numbered);

  abi::CheckTables contents;

 private:
  uint32_t add_line(const llvm::DILocation* place);
  /// The call that `place` was inlined at.
  uint32_t add_call(const llvm::DILocation* place);

  uint32_t first_variable_;
  llvm::DenseMap<std::pair<const llvm::DILocation*, const llvm::DISubprogram*>, uint32_t> calls_;
  llvm::DenseMap<std::pair<const llvm::DIFile*, unsigned>, uint32_t> lines_;
};

}  // namespace claro::compiler
