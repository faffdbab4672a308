#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace claro::compiler {

/// Lets pipelines call `body`, which takes a function or a module and perhaps its analyses, by `name`.
template <class Unit, class Body>
void register_named_pass(llvm::PassBuilder& builder, llvm::StringRef name, Body body) {
  struct Pass : llvm::PassInfoMixin<Pass> {
    Body body;
    static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming): LLVM asks for it
    llvm::PreservedAnalyses run(Unit& unit, llvm::AnalysisManager<Unit>& analyses) {
      if constexpr (std::invocable<Body, Unit&>)
        body(unit);
      else
        body(unit, analyses);
      return llvm::PreservedAnalyses::none();
    }
  };
  builder.registerPipelineParsingCallback(
      [=](llvm::StringRef wanted, llvm::PassManager<Unit>& passes, llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
        if (wanted == name) passes.addPass(Pass{{}, body});
        return wanted == name;
      });
}

}  // namespace claro::compiler
