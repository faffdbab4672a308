#pragma once

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>

#include <stdexcept>
#include <utility>

#include "support/text.h"

namespace claro::compiler {

/// A fault of the compiler's must not become wrong code.
inline void verify(const llvm::Module& module, std::string_view stage) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream)) throw std::runtime_error(cat("invalid code after ", stage, ": ", problems));
}

template <class Passes>
class CodeGenerator {
 public:
  CodeGenerator(llvm::TargetMachine& machine, llvm::CodeGenFileType form) {
    if (machine.addPassesToEmitFile(passes_, stream_, nullptr, form))
      throw std::runtime_error("LLVM cannot emit code for this target");
  }

  /// It changes the module.
  llvm::SmallString<0> run(llvm::Module& module) {
    passes_.run(module);
    return std::exchange(bytes_, {});
  }

 private:
  llvm::SmallString<0> bytes_;
  llvm::raw_svector_ostream stream_{bytes_};
  Passes passes_;
};

}  // namespace claro::compiler
