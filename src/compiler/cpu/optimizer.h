#pragma once

#include <llvm/IR/PassManager.h>

#include <memory>

namespace llvm {
class TargetMachine;
}  // namespace llvm

namespace claro::compiler {

/// Runs pipelines of LLVM's function passes and Claro's, spelled as for `opt -passes=`.
class Optimizer {
 public:
  explicit Optimizer(llvm::TargetMachine& machine);
  ~Optimizer();

  void run(llvm::Function& function, llvm::StringRef pipeline);
  /// Valid until the next `run`.
  llvm::FunctionAnalysisManager& analyses();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace claro::compiler
