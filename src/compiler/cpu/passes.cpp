#include "compiler/cpu/passes.h"

#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

#include "abi/primitives.h"
#include "compiler/common/ir.h"
#include "compiler/common/named_pass.h"
#include "compiler/cpu/address_spaces.h"
#include "compiler/cpu/carried_halves.h"
#include "compiler/cpu/expand_copies.h"
#include "compiler/cpu/known_equalities.h"
#include "compiler/cpu/local_atomics.h"
#include "compiler/cpu/local_memory.h"
#include "compiler/cpu/loop_counts.h"
#include "compiler/cpu/memory_walks.h"
#include "compiler/cpu/prefetch.h"
#include "compiler/cpu/private_memory.h"
#include "compiler/cpu/regions.h"
#include "compiler/cpu/shared_operands.h"
#include "compiler/cpu/stable_loads.h"
#include "compiler/cpu/thread_sums.h"
#include "compiler/cpu/x86/masked_stores.h"
#include "compiler/cpu/x86/masks.h"
#include "compiler/cpu/x86/open_results.h"
#include "compiler/cpu/x86/streaming.h"
#include "compiler/lowering/unroll_hints.h"
#include "compiler/vectorizer/free_runs.h"

namespace claro::compiler {
namespace {

/// LLVM's indvars, except that it widens nothing to 64 bits: an induction variable may become a vector.
struct SimplifyCounters : llvm::PassInfoMixin<SimplifyCounters> {
  static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& analyses,
                                     llvm::LoopStandardAnalysisResults& results, llvm::LPMUpdater& updater) {
    // It would move a shuffle from before the loop to after it, where a lane may hold a lock.
    if (llvm::any_of(*loop.getLoopPreheader(), is_sub_group_operation)) return llvm::PreservedAnalyses::all();
    return llvm::IndVarSimplifyPass(/*WidenIndVars=*/false).run(loop, analyses, results, updater);
  }
};

}  // namespace

void register_cpu_passes(llvm::PassBuilder& builder) {
  using llvm::Function;
  builder.registerPipelineParsingCallback(
      [](llvm::StringRef name, llvm::LoopPassManager& passes, llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
        if (name == "claro-indvars") passes.addPass(SimplifyCounters());
        return name == "claro-indvars";
      });
  register_named_pass<Function>(
      builder, "claro-infer-spaces", [](Function& function, llvm::FunctionAnalysisManager& analyses) {
        llvm::InferAddressSpacesPass(static_cast<unsigned>(abi::AddressSpace::generic)).run(function, analyses);
      });
  register_named_pass<Function>(builder, "claro-answer-spaces", answer_address_space_queries);
  register_named_pass<Function>(builder, "claro-equalities", use_known_equalities);
  register_named_pass<Function>(builder, "claro-carry-stores", carry_stored_values);
  register_named_pass<Function>(builder, "claro-unroll-hints", hint_unrolling);
  register_named_pass<Function>(builder, "claro-expand-copies", expand_copies);
  register_named_pass<Function>(builder, "claro-count-loops", count_loops_uniformly);
  register_named_pass<Function>(builder, "claro-prefetch", add_prefetches);
  register_named_pass<Function>(builder, "claro-merge-accesses", merge_accesses);
  register_named_pass<Function>(builder, "claro-stable-loads", mark_stable_loads);
  register_named_pass<Function>(builder, "claro-take-turns",
                                [](Function& region, llvm::FunctionAnalysisManager& analyses) {
                                  enclose_free_runs(region, analyses, is_sub_group_operation, Spinning::takes_turns);
                                });
  register_named_pass<Function>(builder, "claro-unguard-conversions", remove_conversion_guards);
  register_named_pass<Function>(builder, "claro-place-local", place_local_variables);
  register_named_pass<Function>(builder, "claro-place-private", place_private_variables);
  register_named_pass<Function>(builder, "claro-relax-local-atomics", relax_local_atomics);
  register_named_pass<Function>(builder, "claro-skip-idle-updates", skip_idle_updates);
  register_named_pass<Function>(builder, "claro-shared-operands", move_work_to_shared_operands);
  register_named_pass<Function>(builder, "claro-carry-halves", carry_halves_as_floats);
  register_named_pass<Function>(builder, "claro-stream-stores", stream_stores);
  register_named_pass<Function>(builder, "claro-protect-stores", protect_masked_stores);
  register_named_pass<Function>(builder, "claro-widen-masks", widen_masks);
  register_named_pass<llvm::Module>(builder, "claro-split-at-barriers", [](llvm::Module& module) {
    for (Function* item : llvm::to_vector(llvm::make_pointer_range(module)))
      if (!item->isDeclaration() && split_at_barriers(*item).list.size() > 1) item->eraseFromParent();
  });
}

}  // namespace claro::compiler
