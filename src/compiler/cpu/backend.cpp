#include "compiler/cpu/backend.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Support/CommandLine.h>

#include <stdexcept>

#include "compiler/common/generate_code.h"
#include "compiler/cpu/checks/instrument.h"
#include "compiler/cpu/entry.h"
#include "compiler/cpu/image.h"
#include "compiler/cpu/inlining.h"
#include "compiler/cpu/item_form.h"
#include "compiler/cpu/open_results.h"
#include "compiler/cpu/parameters.h"
#include "compiler/cpu/processor.h"
#include "compiler/cpu/remarks.h"
#include "compiler/cpu/streaming.h"
#include "compiler/cpu/waiting.h"
#include "compiler/lowering/settle_arithmetic.h"
#include "compiler/lowering/size_budget.h"
#include "compiler/lowering/spir.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/vector_target.h"
#include "compiler/vectorizer/waiting_loops.h"
#include "compiler/vectorizer/widen.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

// Only what pays is here: each pass is on the way to a program's first result.

constexpr std::string_view kUseRelaxations = "sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>";
constexpr std::string_view kPlaceMemory =
    "claro-stable-loads,claro-place-local,claro-place-private,claro-answer-spaces";
constexpr std::string_view kTidyRegion = "early-cse,adce,simplifycfg";

constexpr std::string_view kFinishEntry =
    "claro-relax-local-atomics,sroa<modify-cfg>,adce,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm),early-cse,simplifycfg,claro-stream-stores,claro-unguard-conversions,claro-widen-masks,adce";

constexpr std::string_view kUnrollItems = "loop-unroll<O2;no-partial;no-peeling;no-runtime;no-upperbound>";

/// A second, unmasked copy of a region larger than this costs more time to compile than it saves.
constexpr uint64_t kMaxDuplicatedInstructions = 1000;

/// A longer region stays a call. Inside the loop over work-items, all its constants would be hoisted and spilled, which
/// makes it no faster and its compilation quadratic.
constexpr uint64_t kMaxInlinedInstructions = 5000;

cl::opt<bool> print_final_code("claro-print-entry", cl::desc("Print the module that goes to the code generator"));

/// What Clang and the inliner say about aliasing holds within one work-item's run, not between work-items. And programs
/// hand over host memory that is less aligned than a float8, which costs nothing to allow.
void forget_doubtful_facts(Function& item) {
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    instruction.setAAMetadata(AAMDNodes());
    if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic())
      setLoadStoreAlignment(&instruction, std::min(getLoadStoreAlignment(&instruction), Align(8)));
    if (auto* write = dyn_cast<MemIntrinsic>(&instruction)) write->setDestAlignment(MaybeAlign());
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) copy->setSourceAlignment(MaybeAlign());
    if (isa<NoAliasScopeDeclInst, AssumeInst>(instruction)) instruction.eraseFromParent();
  }
}

/// Returns the functions that stay calls because the kernel would be too large with them inlined.
SmallVector<WeakVH> flatten(Function& source, const abi::KernelInfo& kernel, Optimizer& optimizer) {
  SmallVector<WeakVH> kept;
  if (!kernel.uses_sub_groups) append_range(kept, keep_within_size_budget(source));
  inline_calls(source, optimizer);
  erase_if(kept, [](const Value* function) { return !function; });  // its calls have proved dead
  // To LLVM, `restrict` would mean that a barrier, and so another work-item, leaves the buffer alone.
  if (kernel.uses_sub_groups || any_of(instructions(source), is_barrier)) forget_restrict(source);
  return kept;
}

void settle_arithmetic(Module& module, FusedTypes fused, bool is_checked, Optimizer& optimizer) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // Checks must see the accesses as they were written.
    if (!is_checked && has_relaxed_arithmetic(function)) optimizer.run(function, kUseRelaxations);
    choose_arithmetic(function, fused);
    forbid_reordering(function);
    define_open_results(function);
  }
}

RegionCode vectorize(Function& region, const abi::CpuVariant& variant, Remarks& remarks) {
  canonicalize_control_flow(region);
  const ShapeAnalysis shapes(region, width_of(region));
  remarks.add_slow_operations(region, shapes);
  RegionCode code;
  if (variant.partial_vectors) code.masked = widen_function(region, shapes, ActiveLanes::some);
  if (!code.masked || code.masked->getInstructionCount() <= kMaxDuplicatedInstructions)
    code.whole = widen_function(region, shapes, ActiveLanes::all);
  return code;
}

void finish(Function& entry, ArrayRef<RegionCode> regions, Optimizer& optimizer) {
  replace_calls(entry.getParent()->getFunction(abi::primitive::kNever), ConstantInt::getFalse(entry.getContext()));
  SmallVector<Function*> kept{&entry};
  for (const RegionCode& region : regions)
    for (Function* code : {region.whole, region.masked})
      if (code && code->getInstructionCount() > kMaxInlinedInstructions) kept.push_back(code);
  inline_direct_calls(entry, [&](const Function& code) { return !is_contained(kept, &code); });
  erase_unused(entry);
  verify(*entry.getParent(), "vectorisation");
  for (Function* function : kept) {
    // LLVM would not align the stack for spills alone, and half of them would straddle cache lines.
    const Align registers(VectorTarget::of(entry).register_bytes);
    function->addFnAttr(Attribute::getWithStackAlignment(entry.getContext(), registers));
    optimizer.run(*function, kFinishEntry);
  }
  if (width_of(entry) == 1) optimizer.run(entry, kUnrollItems);
}

}  // namespace

CpuCompilation compile_for_cpu(std::unique_ptr<Module> module, const abi::KernelInfo& described,
                               std::string_view target, const abi::CpuVariant& variant, abi::Listing listing) {
  abi::KernelInfo kernel = described;
  kernel.required_group_size = abi::turned(kernel.required_group_size, variant.axis);
  kernel.observes_groups &= !variant.packs_groups;
  if (variant.group_size[0] != 0) {
    kernel.required_group_size = variant.group_size;
    kernel.uniform_groups_only = true;
  }
  const std::unique_ptr<TargetMachine> machine = make_target_machine(target);
  retarget(*module, *machine);
  Optimizer optimizer(*machine);
  Function& source = *module->getFunction(kernel.name);
  const SmallVector<WeakVH> callees = flatten(source, kernel, optimizer);
  const bool is_checked = variant.checks != abi::Checks::none;
  settle_arithmetic(*module, has_fma(*machine) ? FusedTypes::float_and_double : FusedTypes::none, is_checked,
                    optimizer);
  Function& plain = *make_item_function(source, kernel, variant);
  abi::CheckTables checks = is_checked ? add_checks(plain, kernel, variant, optimizer) : abi::CheckTables();
  for (Value* callee : callees) {
    optimize_callee(*cast<Function>(callee), optimizer);
    forget_doubtful_facts(*cast<Function>(callee));
  }
  const auto [function, choice, traversal] = optimize_item(plain, kernel, variant, !callees.empty(), optimizer);
  Function& item = *function;
  const bool may_wait = may_wait_for_groups(*module);
  if (any_of(*module, [&](const Function& each) { return is_long_with_checks(each, variant); }))
    machine->setOptLevel(CodeGenOptLevel::None);
  item.addFnAttr(annotation::kWidth, cat(choice.width));
  const bool takes_turns = choice.width > 1 && has_waiting_loop(*module, optimizer.analyses());
  if (takes_turns) item.addFnAttr(annotation::kTakesTurns);
  Remarks::keep_lines(item);
  optimizer.run(item, kPlaceMemory);
  forget_doubtful_facts(item);
  const uint32_t streamed_bytes = mark_streamed_stores(item);

  const Regions regions = is_checked ? split_checked_item(item, kernel, checks) : split_at_barriers(item);
  const bool has_barriers = regions.list.size() > 1;
  Remarks remarks;
  SmallVector<RegionCode> region_code;
  for (const Region& region : regions.list) {
    if (has_barriers) optimizer.run(*region.function, kTidyRegion);
    if (takes_turns) optimizer.run(*region.function, "claro-take-turns");
    region_code.push_back(choice.width > 1 ? vectorize(*region.function, variant, remarks)
                                           : RegionCode{region.function});
    for (Argument& parameter : region.function->args()) parameter.removeAttr(Attribute::NoAlias);
  }
  Function& entry = *make_entry(regions, region_code, kernel, variant);
  finish(entry, region_code, optimizer);
  if (print_final_code) errs() << *module;

  std::string text;
  if (listing == abi::Listing::llvm) raw_string_ostream(text) << *module;
  if (listing == abi::Listing::assembly) text = make_assembly(*module, *machine);

  abi::CpuCode code = make_image(entry, *machine);
  code.width = choice.width;
  code.may_wait = may_wait;
  code.traversal = may_wait ? abi::CpuTraversal{.best_axis = variant.axis} : traversal;  // either would reorder groups
  code.checks = std::move(checks);
  code.streamed_bytes = streamed_bytes;
  (has_barriers ? code.arena_bytes_per_vector : code.arena_fixed_bytes) = arena_stride(regions);
  return {std::move(code), remarks.text(kernel.name, choice), std::move(text)};
}

}  // namespace claro::compiler
