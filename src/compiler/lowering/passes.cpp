#include "compiler/lowering/passes.h"

#include <llvm/Passes/PassBuilder.h>

#include "compiler/common/named_pass.h"
#include "compiler/lowering/blocks.h"
#include "compiler/lowering/define_poison.h"
#include "compiler/lowering/erase_spir.h"
#include "compiler/lowering/isolate_kernel.h"
#include "compiler/lowering/lower_printf.h"
#include "compiler/lowering/program_variables.h"
#include "compiler/lowering/safe_division.h"
#include "compiler/lowering/settle_arithmetic.h"

namespace claro::compiler {
namespace {

using Pipeline = llvm::ArrayRef<llvm::PassBuilder::PipelineElement>;

struct IsolateKernelPass : llvm::PassInfoMixin<IsolateKernelPass> {
  std::string kernel;

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    isolate_kernel(module, kernel);
    return llvm::PreservedAnalyses::none();
  }
};

}  // namespace

void register_lowering_passes(llvm::PassBuilder& builder) {
  register_named_pass<llvm::Module>(builder, "claro-lower-variables",
                                    [](llvm::Module& module) { ProgramVariables(module).lower(); });
  register_named_pass<llvm::Module>(builder, "claro-lower-blocks", &lower_blocks);
  register_named_pass<llvm::Function>(builder, "claro-settle-arithmetic", [](llvm::Function& function) {
    choose_arithmetic(function, FusedTypes::float_and_double);
    forbid_reordering(function);
  });
  register_named_pass<llvm::Function>(builder, "claro-define-poison", &define_poison);
  register_named_pass<llvm::Function>(builder, "claro-safe-division", &guard_divisions);
  register_named_pass<llvm::Module>(builder, "claro-lower-printf", &lower_printf);
  register_named_pass<llvm::Module>(builder, "claro-erase-spir", &erase_spir);
  builder.registerPipelineParsingCallback([](llvm::StringRef name, llvm::ModulePassManager& passes, Pipeline) {
    if (!name.consume_front("claro-isolate-kernel<") || !name.consume_back(">")) return false;
    passes.addPass(IsolateKernelPass{.kernel = name.str()});
    return true;
  });
}

}  // namespace claro::compiler
