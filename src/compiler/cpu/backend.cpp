#include "compiler/cpu/backend.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>

#include <stdexcept>

#include "abi/debugging.h"
#include "compiler/common/generate_code.h"
#include "compiler/cpu/callees.h"
#include "compiler/cpu/checks/instrument.h"
#include "compiler/cpu/debug/debug_info.h"
#include "compiler/cpu/entry.h"
#include "compiler/cpu/frames.h"
#include "compiler/cpu/in_step.h"
#include "compiler/cpu/inlining.h"
#include "compiler/cpu/item_function.h"
#include "compiler/cpu/lone_items.h"
#include "compiler/cpu/plan/plan.h"
#include "compiler/cpu/remarks.h"
#include "compiler/cpu/waiting.h"
#include "compiler/cpu/x86/image.h"
#include "compiler/cpu/x86/open_results.h"
#include "compiler/cpu/x86/processor.h"
#include "compiler/cpu/x86/streaming.h"
#include "compiler/lowering/isolate_kernel.h"
#include "compiler/lowering/settle_arithmetic.h"
#include "compiler/lowering/size_budget.h"
#include "compiler/lowering/spir.h"
#include "compiler/lowering/subnormals.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/vector_functions.h"
#include "compiler/vectorizer/vector_target.h"
#include "compiler/vectorizer/waiting_loops.h"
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
    "claro-shared-operands,claro-carry-halves,loop-mssa(licm),early-cse,simplifycfg,claro-skip-idle-updates,"
    "claro-stream-stores,claro-unguard-conversions,claro-protect-stores,claro-widen-masks,adce";

constexpr std::string_view kUnrollItems = "loop-unroll<O2;no-partial;no-peeling;no-runtime;no-upperbound>";

/// A longer region stays a call. Inside the loop over work-items, all its constants would be hoisted and spilled, which
/// makes it no faster and its compilation quadratic.
constexpr uint64_t kMaxInlinedInstructions = 5000;

constexpr SizeBudget kSizeBudget{.most_inlined = 24'000, .most_repeated = 6'000, .has_full_calls = true};

/// Checks are many small blocks, and the time of LLVM's best register allocator grows faster than their number.
constexpr unsigned kMostBlocksWithChecks = 1500;
/// Past this, making lanes of them would take minutes.
constexpr unsigned kMostBlocksAsCheckedLanes = 12'000;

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

void flatten(Function& source, const abi::KernelInfo& kernel, Optimizer& optimizer) {
  keep_within_size_budget(source, kSizeBudget);
  inline_calls(source, optimizer);
  // To LLVM, `restrict` would mean that a barrier, and so another work-item, leaves the buffer alone.
  if (kernel.uses_sub_groups || source.hasFnAttribute(kInStepAttribute) || any_of(instructions(source), is_barrier))
    forget_restrict(source);
}

void settle_arithmetic(Module& module, FusedTypes fused, bool is_checked, Optimizer& optimizer) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    // Checks must see the accesses as they were written.
    if (!is_checked && has_relaxed_arithmetic(function)) optimizer.run(function, kUseRelaxations);
    choose_arithmetic(function, fused);
    forbid_reordering(function);
    define_open_results(function);
    flush_results(function, FlushedTypes::float_and_double);
  }
}

void finish(Function& entry, ArrayRef<RegionCode> regions, Optimizer& optimizer) {
  replace_calls(entry.getParent()->getFunction(abi::primitive::kNever), ConstantInt::getFalse(entry.getContext()));
  SmallVector<Function*> kept{&entry};
  for (const RegionCode& region : regions)
    for (Function* code : {region.whole, region.masked, region.steady})
      if (code && code->getInstructionCount() > kMaxInlinedInstructions && !is_steppable(*entry.getParent()))
        kept.push_back(code);
  inline_direct_calls(entry, [&](const Function& code) { return !is_contained(kept, &code); });
  erase_unused(entry);
  allocate_frames(*entry.getParent());
  for (Function& function : *entry.getParent())
    if (is_callee(function)) kept.push_back(&function);
  verify(*entry.getParent(), "vectorisation");
  for (Function* function : kept) {
    // LLVM would not align the stack for spills alone, and half of them would straddle cache lines.
    const Align registers(VectorTarget::of(entry).register_bytes);
    function->addFnAttr(Attribute::getWithStackAlignment(entry.getContext(), registers));
    optimizer.run(*function, kFinishEntry);
    drop_needless_flushes(*function);
  }
  if (width_of(entry) == 1) optimizer.run(entry, kUnrollItems);
}

/// Gives the functions their width, and their variables a place. Returns whether lanes take turns at waiting loops.
bool lay_out(Function& item, unsigned width, Optimizer& optimizer, DebugInfo& debug) {
  Module& module = *item.getParent();
  erase_unused(item);
  const bool takes_turns = width > 1 && has_waiting_loop(module, optimizer.analyses(), Waits::for_other_lanes);
  for (Function* function : item_and_callees(item)) function->addFnAttr(annotation::kWidth, cat(width));
  if (takes_turns) item.addFnAttr(annotation::kTakesTurns);
  Remarks::keep_lines(module);
  optimizer.run(item, kPlaceMemory);
  debug.locate_variables(item, width);
  drop_unused_parameters(item);
  for (Function* function : item_and_callees(item)) {
    forget_doubtful_facts(*function);
    if (takes_turns && function != &item) optimizer.run(*function, "claro-take-turns");
  }
  return takes_turns;
}

NativeResult compile_for_cpu(Module& module, const abi::KernelInfo& described, std::string_view target,
                             const abi::CpuVariant& variant, abi::Listing listing, DebugInfo& debug) {
  abi::KernelInfo kernel = described;
  kernel.required_group_size = abi::turned(kernel.required_group_size, variant.axis);
  kernel.observes_groups = variant.runs_groups(described);
  if (variant.group_size[0] != 0) {
    kernel.required_group_size = variant.group_size;
    kernel.uniform_groups_only = true;
  }
  TargetMachine& machine = machine_for(target);
  retarget(module, machine);
  replace_calls(module.getFunction(abi::primitive::kSubGroupWidth),
                ConstantInt::get(Type::getInt32Ty(module.getContext()), variant.sub_group_size(kernel)));
  Optimizer optimizer(machine);
  Function& source = *module.getFunction(kernel.name);
  const bool is_checked = variant.checks != abi::Checks::none, keeps_step = variant.keeps_step(kernel);
  if (keeps_step) {
    for (Function& function : module) function.addFnAttr(kInStepAttribute);
    if (!is_checked) pin_shared_accesses(module);
  }
  flatten(source, kernel, optimizer);
  settle_arithmetic(module, has_fma(machine) ? FusedTypes::float_and_double : FusedTypes::none, is_checked, optimizer);
  // Only now, so that a lone work-item rounds as a warp does.
  if (variant.max_width == 1) unpin_shared_accesses(module);
  Function& plain = *make_item_function(source, kernel, variant);
  abi::CheckTables checks = is_checked ? add_checks(plain, kernel, variant, optimizer) : abi::CheckTables();
  kernel.is_unoptimized |= is_checked && plain.size() > kMostBlocksAsCheckedLanes;
  abi::CpuVariant planned = variant;
  if (variant.packs_groups && kernel.cooperates && !make_group_private(plain, optimizer)) planned.max_width = 1;
  const Plan plan = make_plan(plain, kernel, planned, optimizer);
  const WidthChoice& choice = plan.choice;
  unpin_shared_accesses(module);
  Function& item = *plan.item;
  const bool may_wait = may_wait_for_groups(module);
  const bool is_long =
      is_checked && any_of(module, [](const Function& each) { return each.size() > kMostBlocksWithChecks; });
  machine.setOptLevel(is_long || kernel.is_unoptimized || plan.needs_step ? CodeGenOptLevel::None
                                                                          : CodeGenOptLevel::Default);
  const bool takes_turns = lay_out(item, choice.width, optimizer, debug);
  const bool is_recursive = module.getFunction(abi::primitive::kFrame) != nullptr;
  const uint32_t streamed_bytes = variant.is_short_row ? 0 : mark_streamed_stores(item);

  const Regions regions = is_checked ? split_checked_item(item, kernel, checks) : split_at_barriers(item);
  debug.mark_regions(regions);
  const bool has_barriers = regions.list.size() > 1;
  Remarks remarks;
  VectorFunctions functions;
  SmallVector<RegionCode> region_code;
  for (const Region& region : regions.list) {
    if (has_barriers) optimizer.run(*region.function, keeps_step ? "adce" : kTidyRegion);
    if (takes_turns) optimizer.run(*region.function, "claro-take-turns");
    region_code.push_back(choice.width > 1 ? vectorize_region(*region.function, kernel, variant, plan, functions,
                                                              remarks, optimizer.analyses())
                                           : RegionCode{region.function});
    for (Argument& parameter : region.function->args()) parameter.removeAttr(Attribute::NoAlias);
  }
  functions.define_callees(std::bind_front(&Remarks::add_slow_operations, &remarks));
  Function& entry = *make_entry(regions, region_code, kernel, variant);
  finish(entry, region_code, optimizer);
  const std::optional<abi::LineTable> lines =
      debug.complete(entry, remarks, Remarks().text(kernel.name, plan, region_code.front().rows));
  if (print_final_code) errs() << module;

  std::string text;
  if (listing == abi::Listing::llvm) raw_string_ostream(text) << module;
  if (listing == abi::Listing::assembly) text = make_assembly(module, machine);
  if (lines) text = abi::with_names(std::move(text), lines->files);

  abi::CpuCode code = make_image(entry, machine, lines);
  code.width = choice.width;
  code.may_wait = may_wait;
  code.traversal =
      may_wait ? abi::CpuTraversal{.best_axis = variant.axis} : plan.traversal;  // either would reorder groups
  code.is_recursive = is_recursive;
  code.flushes_subnormals = subnormals_of(module) == Subnormals::flushed;
  code.needs_step = plan.needs_step;
  code.runners_up = plan.runners_up;
  code.sums = plan.sums;
  code.checks = std::move(checks);
  code.streamed_bytes = streamed_bytes;
  (has_barriers ? code.arena_bytes_per_vector : code.arena_fixed_bytes) = arena_stride(regions);
  return {encode(code), remarks.text(kernel.name, plan, region_code.front().rows), std::move(text)};
}

class CpuBackend final : public Backend {
  [[nodiscard]] NativeResult compile(std::unique_ptr<Module> module, const abi::KernelInfo& kernel,
                                     const abi::CodeKey& key, abi::Listing listing) const override {
    const auto variant = variant_of<abi::CpuVariant>(key);
    const bool is_checked = variant.checks != abi::Checks::none;
    DebugInfo debug(*module, kernel);
    isolate_kernel(*module, key.kernel, key.specialization,
                   {.before_linking = DebugInfo::preparation(is_checked), .adds_marks = is_checked});
    return compile_for_cpu(*module, kernel, key.target, variant, listing, debug);
  }

  [[nodiscard]] Bytes usual_variant() const override { return encode(abi::CpuVariant()); }

  /// Compiling anything builds the code generator's tables, and reads its code from the disk.
  void warm_up(std::string_view target) const override {
    LLVMContext context;
    Module module("", context);
    Type *pointer = PointerType::get(context, 0), *vector = FixedVectorType::get(Type::getFloatTy(context), 16);
    Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context), pointer, false),
                                          Function::ExternalLinkage, kEntryName, module);
    IRBuilder<> builder(BasicBlock::Create(context, "", function));
    Value* loaded = builder.CreateLoad(vector, function->getArg(0));
    builder.CreateStore(builder.CreateFMul(loaded, loaded), function->getArg(0));
    builder.CreateRetVoid();
    TargetMachine& machine = machine_for(target);
    retarget(module, machine);
    Optimizer(machine).run(*function, kFinishEntry);
    make_image(*function, machine);
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace claro::compiler
