#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace claro::compiler {

/// Runs passes that `builder` knows by name, with new analyses. Fails if `pipeline` does not parse.
inline llvm::Error run_pipeline(llvm::PassBuilder& builder, llvm::StringRef pipeline, llvm::Module& module) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graphs;
  llvm::ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graphs, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) return error;
  passes.run(module, modules);
  return llvm::Error::success();
}

}  // namespace claro::compiler
