#include "compiler/cpu/loop_counts.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "abi/cpu_kernel.h"
#include "compiler/cpu/counted_loop.h"
#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {
namespace {

using namespace llvm;

bool is_uniform(const SCEV* count, const ShapeAnalysis& shapes) {
  return !SCEVExprContains(count, [&](const SCEV* term) {
    const auto* unknown = dyn_cast<SCEVUnknown>(term);
    return unknown && !shapes.of(unknown->getValue()).is_uniform();
  });
}

}  // namespace

void count_loops_uniformly(Function& item, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(item);
  if (loops.empty()) return;
  const ShapeAnalysis shapes(item, abi::kUsualMaxWidth);
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
  SmallVector<std::pair<const Loop*, const SCEV*>> counted;
  SCEVExpander expander(evolution, "count");
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* latch = loop->getLoopLatch();
    if (!loop->isLoopExiting(latch) || !shapes.schedule().step(latch).divergent_branch) continue;
    const SCEV* repeats = evolution.getExitCount(loop, latch);
    if (!isa<SCEVCouldNotCompute>(repeats) && is_uniform(repeats, shapes) &&
        expander.isSafeToExpandAt(repeats, loop->getLoopPreheader()->getTerminator()))
      counted.emplace_back(loop, repeats);
  }
  for (const auto& [loop, repeats] : counted)
    end_by_counter(*loop,
                   expander.expandCodeFor(repeats, repeats->getType(), loop->getLoopPreheader()->getTerminator()));
}

}  // namespace claro::compiler
