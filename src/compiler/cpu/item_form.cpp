#include "compiler/cpu/item_form.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/memory_walks.h"
#include "compiler/cpu/small_arrays.h"
#include "compiler/lowering/rare_calls.h"
#include "compiler/vectorizer/canonical_form.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

// Only what pays is here: each pass is on the way to a program's first result.

/// One work-item's code.
constexpr std::string_view kSimplify =
    "sroa<modify-cfg>,claro-equalities,claro-infer-spaces,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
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

}  // namespace

void simplify_item(Function& function, Optimizer& optimizer) {
  const bool has_hidden = hide_rare_branches(function);
  optimizer.run(function, kSimplify);
  if (!has_hidden) return;
  optimizer.run(function, "early-cse");
  restore_rare_branches(function);
  optimizer.run(function, "simplifycfg");
}

void prepare_lanes(Function& item, Optimizer& optimizer) {
  optimizer.run(item, cat(kPrepareLanes, ',', kFinishItem));
  canonicalize_control_flow(item);
  if (choose_among_elements(item, optimizer.analyses())) {
    optimizer.run(item, cat("adce,sroa<modify-cfg>,", kFinishItem));
    canonicalize_control_flow(item);
  }
  optimizer.run(item, "claro-count-loops,claro-carry-stores,claro-prefetch");
  const bool walks_rows = prepare_row_walks(item, optimizer.analyses());
  optimizer.run(item, walks_rows ? cat(kUnrollRows, ',', kMergeAccesses) : std::string(kMergeAccesses));
  canonicalize_control_flow(item);
}

void prepare_scalar(Function& function, Optimizer& optimizer) {
  optimizer.run(function, kFinishItem);
  if (function.getInstructionCount() <= kMaxScalarCandidate)
    optimizer.run(function, cat(kVectorizeLoops, ',', kVectorizeBlocks));
}

void sketch_scalar(Function& function, Optimizer& optimizer) {
  optimizer.run(function, kFinishItem);
  // Built-ins take vectors apart.
  if (any_of(instructions(function), IsaPred<InsertElementInst>)) optimizer.run(function, kVectorizeBlocks);
  canonicalize_control_flow(function);
  optimizer.run(function, "claro-count-loops");
}

}  // namespace claro::compiler
