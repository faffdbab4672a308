#include "compiler/cpu/item_form.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/cpu/memory_walks.h"
#include "compiler/cpu/traversal.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/vector_target.h"
#include "compiler/vectorizer/waiting_loops.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

// Only what pays is here: each pass is on the way to a program's first result.

/// One work-item's code.
constexpr std::string_view kSimplify =
    "sroa<modify-cfg>,claro-infer-spaces,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),claro-unroll-hints,loop(claro-indvars,loop-deletion,loop-unroll-full),"
    "sroa<modify-cfg>,claro-infer-spaces,simplifycfg";

/// Short vectors become scalars, and branches selects where both sides are cheap.
constexpr std::string_view kPrepareLanes = "claro-expand-copies,sroa<modify-cfg>,scalarizer";
constexpr std::string_view kFinishItem =
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,loop-mssa(licm),dse,adce,"
    "simplifycfg<bonus-inst-threshold=4;switch-range-to-icmp>";

constexpr std::string_view kUnrollRows =
    "loop-unroll<O2;no-partial;no-peeling;no-runtime;no-upperbound>,simplifycfg,"
    "early-cse,instcombine<no-verify-fixpoint>";
constexpr std::string_view kMergeAccesses = "scalarizer,early-cse,claro-merge-accesses,adce";

/// Code that has no lanes finds its vectors within one work-item.
constexpr std::string_view kVectorizeLoops = "loop(indvars),loop-vectorize,simplifycfg";
constexpr std::string_view kVectorizeBlocks = "slp-vectorizer,instcombine<no-verify-fixpoint>";
/// Above this, scalar code is not worth the time that it takes to compare it or to vectorise it.
constexpr unsigned kMaxScalarCandidate = 3000;

/// Scalar code has to promise this much, since the estimate does not see how lanes hide cache misses.
constexpr double kScalarMargin = 0.8;

ItemForm as_scalar(Function& item, const char* reason, abi::CpuTraversal traversal, Optimizer& optimizer) {
  optimizer.run(item, kFinishItem);
  if (item.getInstructionCount() <= kMaxScalarCandidate)
    optimizer.run(item, cat(kVectorizeLoops, ',', kVectorizeBlocks));
  return {&item, {1, reason}, traversal};
}

/// Returns whether work-items walk rows of their own.
bool prepare_lanes(Function& item, Optimizer& optimizer) {
  optimizer.run(item, cat(kPrepareLanes, ',', kFinishItem));
  canonicalize_control_flow(item);
  optimizer.run(item, "claro-count-loops,claro-prefetch");
  const bool walks_rows = prepare_row_walks(item, optimizer.analyses());
  optimizer.run(item, walks_rows ? cat(kUnrollRows, ',', kMergeAccesses) : std::string(kMergeAccesses));
  canonicalize_control_flow(item);
  return walks_rows;
}

bool is_faster_as_scalar(Function& scalar, const VectorCost& as_lane, Optimizer& optimizer) {
  if (as_lane.rearranging < as_lane.total / 4) return false;
  optimizer.run(scalar, kFinishItem);
  // Built-ins take vectors apart.
  if (any_of(instructions(scalar), IsaPred<InsertElementInst>)) optimizer.run(scalar, kVectorizeBlocks);
  canonicalize_control_flow(scalar);
  optimizer.run(scalar, "claro-count-loops");
  return cost_as_scalar(scalar, optimizer.analyses()) < kScalarMargin * as_lane.total;
}

}  // namespace

ItemForm optimize_item(Function& item, const abi::KernelInfo& kernel, const abi::CpuVariant& variant, bool has_calls,
                       Optimizer& optimizer) {
  optimizer.run(item, kSimplify);
  abi::CpuTraversal traversal{.best_axis = variant.axis};
  if (kernel.uses_sub_groups) {
    prepare_lanes(item, optimizer);
    return {&item, {abi::kCpuSubGroupSize, "that is the size of a sub-group"}, traversal};
  }
  if (has_calls) return as_scalar(item, "it would be too large with its calls inlined", traversal, optimizer);
  if (has_waiting_loop(*item.getParent(), optimizer.analyses()))
    return as_scalar(item, "a loop waits on an atomic or volatile value", traversal, optimizer);
  if (is_long_with_checks(item, variant))
    return as_scalar(item, "its checks would take too long to compile", traversal, optimizer);
  if (variant.max_width == 1) return as_scalar(item, "", traversal, optimizer);

  ValueToValueMapTy copies;
  const bool is_candidate =
      item.getInstructionCount() <= kMaxScalarCandidate && none_of(instructions(item), is_barrier);
  Function* scalar = is_candidate ? CloneFunction(&item, copies) : nullptr;
  const bool walks_rows = prepare_lanes(item, optimizer);
  const unsigned native = VectorTarget::of(item).register_bytes / 4;
  const ShapeAnalysis shapes(item, std::min(variant.max_width, 4 * native));
  WidthChoice choice = choose_width(item, shapes, variant.max_width);
  // Rows are often a power of two apart, and more of them would not fit the ways of a cache.
  if (walks_rows && choice.width > native) choice = {native, "each work-item walks a row of its own"};
  traversal = choose_traversal(item, shapes, variant, optimizer.analyses());
  if (traversal.tile_width > 0 && choice.width > traversal.tile_width && !kernel.observes_groups)
    choice = {traversal.tile_width, "it reads or writes columns"};

  const VectorCost as_lane = cost_as_lane(item, shapes, Frequencies(item, shapes, optimizer.analyses()));
  if (scalar && is_faster_as_scalar(*scalar, as_lane, optimizer)) {
    item.eraseFromParent();
    return as_scalar(*scalar, "lanes would spend their time on gathers, scatters or transposes", traversal, optimizer);
  }
  if (scalar) scalar->eraseFromParent();
  return {&item, choice, traversal};
}

bool is_long_with_checks(const Function& function, const abi::CpuVariant& variant) {
  constexpr unsigned kMostBlocks = 1500;
  return variant.checks != abi::Checks::none && function.size() > kMostBlocks;
}

void optimize_callee(Function& function, Optimizer& optimizer) {
  optimizer.run(function, cat(kSimplify, ',', kFinishItem));
}

}  // namespace claro::compiler
