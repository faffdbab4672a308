#include "compiler/nvptx/backend.h"

#include <llvm-c/Target.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/TargetRegistry.h>

#include "compiler/generate_code.h"
#include "compiler/lowering/blocks.h"
#include "compiler/lowering/isolate_kernel.h"
#include "compiler/lowering/spir.h"
#include "compiler/lowering/unroll_hints.h"
#include "compiler/named_pass.h"
#include "compiler/nvptx/entry.h"
#include "compiler/nvptx/instructions.h"
#include "compiler/nvptx/memory.h"
#include "support/arithmetic.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace nvptx;

/// The same for every variant, so that all round alike.
constexpr StringLiteral kFlatten =
    "cgscc(inline<only-mandatory>,function(sroa<modify-cfg>,early-cse,simplifycfg)),globaldce,"
    "function(infer-address-spaces,instcombine<no-verify-fixpoint>,sroa<modify-cfg>,simplifycfg,claro-gpu-divisions)";

constexpr StringLiteral kOptimize =
    "function(sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),"
    "claro-gpu-unroll-hints),default<O3>,"
    "function(infer-address-spaces,instcombine<no-verify-fixpoint>,claro-gpu-null-pointers,claro-gpu-atomics)";

std::unique_ptr<TargetMachine> make_target_machine(std::string_view target) {
  if (!is_contained(abi::kGpuTargets, target)) throw std::runtime_error(cat("unknown GPU target '", target, "'"));
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  const Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  const Target* nvptx = TargetRegistry::lookupTarget(triple, error);
  if (!nvptx) throw std::runtime_error(error);
  // PTX 8.1 is the first to allow more than 4 KiB of parameters.
  return std::unique_ptr<TargetMachine>(nvptx->createTargetMachine(
      triple, target, "+ptx81", TargetOptions(), std::nullopt, std::nullopt, CodeGenOptLevel::Aggressive));
}

void optimize(Module& module, TargetMachine& machine, StringRef pipeline) {
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graphs;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graphs, modules);
  register_gpu_passes(builder);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

void add_callers(Function& function, SmallPtrSetImpl<Function*>& callers) {
  for (User* user : function.users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call && callers.insert(call->getFunction()).second) add_callers(*call->getFunction(), callers);
  }
}

/// Only the built-ins' long, rare paths stay calls, and only if they need nothing of the launch.
void mark_for_inlining(Module& module, const abi::KernelInfo& kernel) {
  SmallPtrSet<Function*, 32> need_launch;
  for (Function& function : module)
    if (function.isDeclaration() && !function.isIntrinsic()) add_callers(function, need_launch);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (need_launch.contains(&function)) function.removeFnAttr(Attribute::NoInline);
    if (!function.hasFnAttribute(Attribute::NoInline)) function.addFnAttr(Attribute::AlwaysInline);
    forget_fast_math_attributes(function);
    // `restrict` says nothing of the other work-items, whose writes a barrier makes visible.
    if (kernel.observes_groups)
      for (Argument& parameter : function.args()) parameter.removeAttr(Attribute::NoAlias);
  }
}

/// A short kernel that only streams through memory has too few loads in flight to use all the bandwidth, unless each
/// thread runs several work-items and their loads go out together.
uint32_t choose_groups_per_block(const Function& kernel, const EntryPlan& plan) {
  constexpr uint64_t kMaxInstructions = 160, kBytesInFlight = 64, kMostGroups = 8, kFewestThreads = 1 << 19;
  const abi::GpuVariant& variant = plan.variant;
  if (plan.kernel.observes_groups || variant.global_size[0] == 0 || kernel.getInstructionCount() > kMaxInstructions)
    return 1;
  for (unsigned d = 0; d < 3; ++d)
    if (variant.global_size[d] % variant.local_size[d] != 0) return 1;
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(kernel, back_edges);
  if (!back_edges.empty()) return 1;

  uint64_t bytes = 0;
  for (const Instruction& instruction : instructions(kernel)) {
    if (instruction.isAtomic() || instruction.isVolatile()) return 1;
    if (isa<LoadInst>(instruction) && instruction.hasMetadata(LLVMContext::MD_invariant_load))
      bytes += kernel.getDataLayout().getTypeStoreSize(instruction.getType());
  }
  if (const char* forced = getenv("CLARO_X_BYTES")) bytes = bytes * 64 / atoi(forced);  // EXPERIMENT
  uint32_t groups = 1;
  while (groups < kMostGroups && 2 * groups * bytes <= kBytesInFlight &&
         variant.global_size[0] % (2 * groups * variant.local_size[0]) == 0 &&
         volume(variant.global_size) / groups / 2 >= kFewestThreads)
    groups *= 2;
  return groups;
}

/// What the kernel's own attribute promises.
abi::GpuVariant with_required_size(abi::GpuVariant variant, const abi::KernelInfo& kernel) {
  const uint64_t required = volume(kernel.required_group_size);
  if (required == 0 || required > abi::kMaxGpuGroupSize) return variant;
  variant.max_group_size = required;
  if (kernel.uniform_groups_only) variant.local_size = kernel.required_group_size;
  return variant;
}

}  // namespace

GpuCompilation compile_for_gpu(std::unique_ptr<Module> module, const abi::KernelInfo& kernel, const abi::CodeKey& key,
                               const abi::GpuVariant& variant, abi::Listing listing) {
  const std::unique_ptr<TargetMachine> machine = make_target_machine(key.target);
  EntryPlan plan{kernel, with_required_size(variant, kernel), is_block_kernel(find_kernel(*module, kernel.name))};
  isolate_kernel(*module, kernel.name, key.specialization, use_native_functions);
  cantFail(module->materializeAll());
  StripDebugInfo(*module);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  renumber_address_spaces(*module);
  lower_primitives(*module);
  mark_for_inlining(*module, kernel);
  verify(*module, "retargeting");
  optimize(*module, *machine, kFlatten);

  Function& flat = *module->getFunction(kernel.name);
  if (variant.has_separate_buffers) mark_read_only_loads(flat);
  plan.groups_per_block = choose_groups_per_block(flat, plan);
  SharedLayout shared(*module);
  Function& entry = make_entry(flat, plan, shared);
  optimize(*module, *machine, kOptimize);
  shared.place();
  Value* zero = nullptr;
  hide_late_constants(entry, [&] { return zero ? zero : zero = load_zero(entry, plan); });
  verify(*module, "optimisation");

  GpuCompilation result{{.entry = entry.getName().str(), .groups_per_block = plan.groups_per_block}};
  if (listing == abi::Listing::llvm) raw_string_ostream(result.listing) << *module;
  result.code.ptx = generate_code(*module, *machine, CodeGenFileType::AssemblyFile).str();
  if (listing == abi::Listing::assembly) result.listing = result.code.ptx;
  return result;
}

void register_gpu_passes(PassBuilder& builder) {
  register_named_pass<Module>(builder, "claro-gpu-spaces", renumber_address_spaces);
  register_named_pass<Function>(builder, "claro-gpu-divisions", approximate_divisions);
  register_named_pass<Function>(builder, "claro-gpu-read-only", mark_read_only_loads);
  register_named_pass<Function>(builder, "claro-gpu-unroll-hints", hint_unrolling);
  register_named_pass<Function>(builder, "claro-gpu-null-pointers", preserve_null_pointers);
  register_named_pass<Function>(builder, "claro-gpu-atomics", scope_atomics);
}

}  // namespace claro::compiler
