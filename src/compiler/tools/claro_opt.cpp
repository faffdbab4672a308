// Runs a pipeline of Claro's passes and LLVM's own on a file of IR, so that each pass can be tested alone.

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/SourceMgr.h>

#include <stdexcept>

#include "compiler/common/run_pipeline.h"
#include "compiler/cpu/passes.h"
#include "compiler/lowering/passes.h"
#include "compiler/nvptx/backend.h"
#include "compiler/vectorizer/passes.h"

namespace claro::compiler {
namespace {

namespace cl = llvm::cl;

cl::opt<std::string> input_path(cl::Positional, cl::desc("FILE.ll"), cl::init("-"));
cl::opt<std::string> pipeline("passes", cl::desc("The passes to run, as for LLVM's opt"), cl::init("verify"));
cl::opt<bool> as_text("S", cl::desc("Write IR as text, which is the only form"));

void run_passes(llvm::Module& module) {
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::StandardInstrumentations instrumentations(module.getContext(), /*DebugLogging=*/false);
  instrumentations.registerCallbacks(callbacks);

  llvm::PassBuilder builder(nullptr, {}, std::nullopt, &callbacks);
  register_lowering_passes(builder);
  register_vectorizer_passes(builder);
  register_cpu_passes(builder);
  register_gpu_passes(builder);
  if (llvm::Error error = run_pipeline(builder, pipeline, module))
    throw std::runtime_error(llvm::toString(std::move(error)));
}

void verify(const llvm::Module& module, const std::string& what) {
  if (llvm::verifyModule(module, &llvm::errs())) throw std::runtime_error(what + " is not valid IR");
}

void transform_input() {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(input_path, diagnostic, context);
  if (!module) {
    diagnostic.print(nullptr, llvm::errs());
    throw std::runtime_error("cannot read " + input_path);
  }
  verify(*module, "the input");
  run_passes(*module);
  llvm::outs() << *module;
  verify(*module, "the result");
}

}  // namespace
}  // namespace claro::compiler

int main(int argc, char** argv) {
  const llvm::InitLLVM llvm(argc, argv);
  llvm::cl::ParseCommandLineOptions(argc, argv, "Runs Claro's and LLVM's passes on a file of IR\n");
  try {
    claro::compiler::transform_input();
    return 0;
  } catch (const std::runtime_error& error) {
    llvm::errs() << "error: " << error.what() << '\n';
    return 1;
  }
}
