#include "compiler/cpu/backend.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Support/CommandLine.h>

#include <stdexcept>

#include "compiler/cpu/entry.h"
#include "compiler/cpu/image.h"
#include "compiler/cpu/inlining.h"
#include "compiler/cpu/parameters.h"
#include "compiler/cpu/processor.h"
#include "compiler/cpu/remarks.h"
#include "compiler/generate_code.h"
#include "compiler/lowering/size_budget.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/widen.h"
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

constexpr std::string_view kPlaceMemory = "claro-place-local,claro-place-private,claro-answer-spaces";
constexpr std::string_view kMergeAccesses = "scalarizer,early-cse,load-store-vectorizer,adce";
constexpr std::string_view kTidyRegion = "early-cse,adce,simplifycfg";

constexpr std::string_view kFinishEntry =
    "claro-relax-local-atomics,sroa<modify-cfg>,adce,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm),early-cse,simplifycfg,claro-widen-masks,adce";

/// A second, unmasked copy of a region larger than this costs more time to compile than it saves.
constexpr uint64_t kMaxDuplicatedInstructions = 1000;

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

/// Returns whether the kernel was too large to have all its calls inlined.
bool flatten(Function& source, const abi::KernelInfo& kernel, Optimizer& optimizer) {
  SmallVector<WeakVH> kept;
  if (!kernel.uses_sub_groups) append_range(kept, keep_within_size_budget(source));
  inline_calls(source, optimizer);
  erase_if(kept, [](const Value* function) { return !function; });  // its calls have proved dead
  for (Value* function : kept) {
    optimizer.run(*cast<Function>(function), cat(kSimplify, ',', kFinishItem));
    forget_doubtful_facts(*cast<Function>(function));
  }
  return !kept.empty();
}

WidthChoice optimize_item(Function& item, const abi::KernelInfo& kernel, const abi::CpuVariant& variant, bool has_calls,
                          Optimizer& optimizer) {
  optimizer.run(item, kSimplify);
  WidthChoice choice{variant.max_width, ""};
  if (kernel.uses_sub_groups)
    choice = {abi::kCpuSubGroupSize, "that is the size of a sub-group"};
  else if (has_calls)
    choice = {1, "it would be too large with its calls inlined"};
  else if (may_spin(item, optimizer.analyses()))
    choice = {1, "a loop waits on an atomic or volatile value"};
  optimizer.run(item, choice.width > 1 ? cat(kPrepareLanes, ',', kFinishItem) : std::string(kFinishItem));
  if (choice.width > 1 && !kernel.uses_sub_groups) {
    canonicalize_control_flow(item);
    choice = choose_width(item, variant.max_width, optimizer.analyses());
  }
  item.addFnAttr(annotation::kWidth, cat(choice.width));
  return choice;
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

}  // namespace

CpuCompilation compile_for_cpu(std::unique_ptr<Module> module, const abi::KernelInfo& kernel, std::string_view target,
                               const abi::CpuVariant& variant, abi::Listing listing) {
  const std::unique_ptr<TargetMachine> machine = make_target_machine(target);
  retarget(*module, *machine);
  Optimizer optimizer(*machine);
  Function& source = *module->getFunction(kernel.name);
  const bool has_calls = flatten(source, kernel, optimizer);
  Function& item = *make_item_function(source, kernel, variant);
  const WidthChoice choice = optimize_item(item, kernel, variant, has_calls, optimizer);
  Remarks::keep_lines(item);
  optimizer.run(item, choice.width > 1 ? cat(kPlaceMemory, ',', kMergeAccesses) : std::string(kPlaceMemory));
  forget_doubtful_facts(item);

  const Regions regions = split_at_barriers(item);
  const bool has_barriers = regions.list.size() > 1;
  Remarks remarks;
  SmallVector<RegionCode> region_code;
  for (const Region& region : regions.list) {
    if (has_barriers) optimizer.run(*region.function, kTidyRegion);
    region_code.push_back(choice.width > 1 ? vectorize(*region.function, variant, remarks)
                                           : RegionCode{region.function});
    for (Argument& parameter : region.function->args()) parameter.removeAttr(Attribute::NoAlias);
  }
  Function& entry = *make_entry(regions, region_code, kernel, variant.lanes);
  inline_direct_calls(entry, [](const Function&) { return true; });
  erase_unused(entry);
  verify(*module, "vectorisation");
  optimizer.run(entry, kFinishEntry);
  if (print_final_code) errs() << *module;

  std::string text;
  if (listing == abi::Listing::llvm) raw_string_ostream(text) << *module;
  if (listing == abi::Listing::assembly) text = make_assembly(*module, *machine);

  abi::CpuCode code = make_image(entry, *machine);
  code.width = choice.width;
  (has_barriers ? code.arena_bytes_per_vector : code.arena_fixed_bytes) = arena_stride(regions);
  return {std::move(code), remarks.text(kernel.name, choice), std::move(text)};
}

}  // namespace claro::compiler
