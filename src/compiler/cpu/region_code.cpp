#include "compiler/cpu/region_code.h"

#include "compiler/cpu/clipping.h"
#include "compiler/cpu/inlining.h"
#include "compiler/cpu/joined_rows.h"
#include "compiler/cpu/register_order.h"
#include "compiler/cpu/retry_loops.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/steady.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// A second, unmasked copy of a region larger than this costs more time to compile than it saves.
constexpr uint64_t kMaxDuplicatedInstructions = 1000;

/// Only the vectors at the edges of a range fail such a test.
bool is_bound(const Instruction* assumed) { return isa<ICmpInst>(assumed) && !cast<ICmpInst>(assumed)->isEquality(); }

void add_steady_code(Function& region, const abi::KernelInfo& kernel, const Plan& plan, VectorFunctions& functions,
                     Remarks& remarks, RegionCode& code) {
  Function* scalar = &region;
  if (const JoinedRows joined = plan.rows > 1 ? join_rows(region, plan.rows) : JoinedRows(); joined.function) {
    scalar = joined.function;
    code.tests.push_back(joined.test);
    code.rows = plan.rows;
  }
  const ShapeAnalysis shapes(*scalar, width_of(region), Scope::steady_vector);
  if (code.rows == 1 && shapes.assumed().empty()) return;
  remarks.add_slow_operations(*scalar, shapes);
  code.steady = functions.widen(*scalar, shapes, ActiveLanes::all);
  code.tests.push_back(make_steadiness_test(*scalar, shapes));
  code.clip = make_row_clip(region, /*knows_row=*/code.rows == 1);
  if (code.rows == 1 && !kernel.observes_groups && all_of(shapes.assumed(), is_bound))
    region.addFnAttr(annotation::kSeldomFull);
}

}  // namespace

RegionCode vectorize_region(Function& region, const abi::KernelInfo& kernel, const abi::CpuVariant& variant,
                            const Plan& plan, VectorFunctions& functions, Remarks& remarks,
                            FunctionAnalysisManager& analyses) {
  canonicalize_control_flow(region);
  if (variant.checks == abi::Checks::none) outline_retry_loops(region);
  RegionCode code;
  const ShapeAnalysis shapes(region, width_of(region));
  order_for_registers(region, shapes, analyses);
  if (plan.is_steady) add_steady_code(region, kernel, plan, functions, remarks, code);
  if (!code.steady) remarks.add_slow_operations(region, shapes);
  if (variant.partial_vectors && width_of(region) > variant.whole_up_to)
    code.masked = functions.widen(region, shapes, ActiveLanes::some);
  if (!code.masked || (!code.steady && code.masked->getInstructionCount() <= kMaxDuplicatedInstructions))
    code.whole = functions.widen(region, shapes, ActiveLanes::all);
  for (Function* form : {code.whole, code.masked, code.steady})
    if (form) inline_direct_calls(*form, [](const Function& callee) { return callee.hasFnAttribute(kRetryAttribute); });
  return code;
}

}  // namespace claro::compiler
