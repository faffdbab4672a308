#include "compiler/cpu/plan/scalar_plan.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "abi/cpu_kernel.h"
#include "compiler/cpu/item_form.h"
#include "compiler/cpu/memory_walks.h"
#include "compiler/cpu/plan/width.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr unsigned kFewestLanes = 4;
/// For the lanes that idle in the last vector of a run.
constexpr double kIdleFactor = 1.5;

/// 0 if nothing tells. A run usually ends where the next work-item's starts.
uint64_t likely_length(const Loop& loop, const ShapeAnalysis& shapes, ScalarEvolution& evolution) {
  if (const unsigned length = evolution.getSmallConstantTripCount(&loop)) return length;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& store : make_filter_range(*block, IsaPred<StoreInst>)) {
      const SCEVAddRecExpr* walk = walk_of(store, loop, evolution);
      const uint64_t step = cast<SCEVConstant>(walk->getOperand(1))->getAPInt().abs().getZExtValue();
      if (const uint64_t length = AbsoluteValue(shapes.of(store.getOperand(1)).stride) / step) return length;
    }
  }
  return 0;
}

}  // namespace

ScalarPlan::ScalarPlan(Function& item, unsigned usual_width, Optimizer& optimizer) {
  sketch_scalar(item, optimizer);
  FunctionAnalysisManager& analyses = optimizer.analyses();
  const ShapeAnalysis shapes(item, abi::kUsualMaxWidth);
  const Frequencies frequencies(item, shapes, analyses);
  const ScalarCost scalar = cost_as_scalar(item, shapes, frequencies, analyses);
  cost_ = scalar.total;
  for (const Loop* loop : independent_loops(item, analyses)) {
    auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
    const uint64_t length = likely_length(*loop, shapes, evolution);
    if (!scalar.by_loop.contains(loop->getHeader()) || (length > 0 && length < kFewestLanes)) continue;
    Candidate& candidate = loops_.emplace_back(*loop, evolution);
    candidate.width = length == 0 ? usual_width : bit_floor(std::min<uint64_t>(length, abi::kUsualMaxWidth));
    candidate.may_be_short = length == 0;
    candidate.iterations = frequencies.alone(*loop->getHeader());
    candidate.scalar_cost = scalar.by_loop.at(loop->getHeader());
  }

  for (Candidate& candidate : loops_) {
    Function& body = candidate.body.function();
    prepare_lanes(body, optimizer);
    const ShapeAnalysis lanes(body, candidate.width);
    const Frequencies in_body(body, lanes, analyses);
    const VectorCost cost = cost_as_lane(body, lanes, in_body);
    WidthModel model(body);
    model.add(body, lanes, in_body, cost, 1);
    const double saved = candidate.scalar_cost - kIdleFactor * candidate.iterations * cost.total;
    // Lanes that gather gain little, and take long to compile.
    candidate.width = saved > 0 && cost.rearranging < cost.total / 2 ? model.rank(candidate.width).front().width : 0;
    if (candidate.width > 0) cost_ -= saved;
  }
  analyses.clear();
  loops_.remove_if([](const Candidate& each) { return each.width == 0; });
}

unsigned ScalarPlan::widen_loops() {
  unsigned widest = 0;
  for (Candidate& candidate : loops_) {
    // A vector that is mostly idle takes longer than its few iterations would.
    candidate.body.replace_loop(candidate.width,
                                candidate.may_be_short ? std::min(candidate.width / 2, kFewestLanes) : 0);
    widest = std::max(widest, candidate.width);
  }
  loops_.clear();
  return widest;
}

}  // namespace claro::compiler
