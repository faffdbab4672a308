#pragma once

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>

#include <stdexcept>

#include "support/text.h"

namespace claro::compiler {

/// A fault of the compiler's must not become wrong code.
inline void verify(const llvm::Module& module, std::string_view stage) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) throw std::runtime_error(cat("invalid code after ", stage, ": ", problems));
}

/// It changes the module.
template <class Passes = llvm::legacy::PassManager>
llvm::SmallString<0> generate_code(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType form) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  Passes passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, form))
    throw std::runtime_error("LLVM cannot emit code for this target");
  passes.run(module);
  return bytes;
}

}  // namespace claro::compiler
