#include "compiler/nvptx/backend.h"

#include <llvm-c/Target.h>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/debugging.h"
#include "abi/gpu_kernel.h"
#include "compiler/common/generate_code.h"
#include "compiler/common/ir.h"
#include "compiler/common/named_pass.h"
#include "compiler/common/run_pipeline.h"
#include "compiler/common/unoptimized.h"
#include "compiler/lowering/blocks.h"
#include "compiler/lowering/debug_lines.h"
#include "compiler/lowering/isolate_kernel.h"
#include "compiler/lowering/rare_calls.h"
#include "compiler/lowering/settle_arithmetic.h"
#include "compiler/lowering/size_budget.h"
#include "compiler/lowering/spir.h"
#include "compiler/lowering/subnormals.h"
#include "compiler/lowering/unroll_hints.h"
#include "compiler/nvptx/active_lanes.h"
#include "compiler/nvptx/address_spaces.h"
#include "compiler/nvptx/aliasing.h"
#include "compiler/nvptx/arguments_in_place.h"
#include "compiler/nvptx/assembler_faults.h"
#include "compiler/nvptx/atomic_scopes.h"
#include "compiler/nvptx/coarsening.h"
#include "compiler/nvptx/conversions.h"
#include "compiler/nvptx/entry.h"
#include "compiler/nvptx/float_atomics.h"
#include "compiler/nvptx/inline_ptx.h"
#include "compiler/nvptx/instructions.h"
#include "compiler/nvptx/integer_units.h"
#include "compiler/nvptx/loads_in_flight.h"
#include "compiler/nvptx/recursion.h"
#include "compiler/nvptx/shared_addresses.h"
#include "compiler/nvptx/short_loops.h"
#include "compiler/nvptx/wide_copies.h"
#include "compiler/nvptx/write_ptx.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/waiting_loops.h"
#include "support/arithmetic.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace nvptx;

/// The same for every variant, so that all round alike.
constexpr StringLiteral kFlatten =
    "cgscc(inline<only-mandatory>,function(sroa<modify-cfg>,early-cse,simplifycfg)),globaldce,"
    "function(infer-address-spaces,instcombine<no-verify-fixpoint>,sroa<modify-cfg>,simplifycfg,"
    "claro-gpu-arithmetic,claro-gpu-active-lanes)";

constexpr StringLiteral kOptimize =
    "function(sroa<modify-cfg>,claro-gpu-scalars,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),claro-gpu-unroll-hints),default<O3>";

constexpr StringLiteral kRestoreBranches =
    "function(claro-restore-rare,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg),globaldce";

constexpr StringLiteral kUnrollRemainders = "function(loop-unroll<O2>,early-cse<memssa>,simplifycfg)";

constexpr StringLiteral kFinish =
    "function(infer-address-spaces,instcombine<no-verify-fixpoint>,claro-gpu-arguments,claro-gpu-copies,"
    "infer-alignment,infer-address-spaces,"
    "claro-gpu-atomic-sums,claro-gpu-atomics,claro-gpu-unpack,claro-gpu-conversions,"
    "claro-gpu-local-addresses,dce)";

/// NVIDIA's assembler also keeps the counter of a loop once for a warp whose lanes entered it at different places.
constexpr StringLiteral kAvoidFaults = "function(claro-gpu-reducible),claro-gpu-late-lanes";

constexpr SizeBudget kSizeBudget{.most_inlined = 400'000, .most_repeated = 20'000, .has_full_calls = false};

std::unique_ptr<TargetMachine> make_target_machine(std::string_view target) {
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
  // It would cut up vector loads, and forget that they are invariant.
  PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef pass, const Any&) { return pass != "VectorCombinePass"; });
  spare_unoptimized_functions(callbacks);
  PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  register_gpu_passes(builder);
  cantFail(run_pipeline(builder, pipeline, module));
}

void add_callers(Function& function, SmallPtrSetImpl<Function*>& callers) {
  for (User* user : function.users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call && callers.insert(call->getFunction()).second) add_callers(*call->getFunction(), callers);
  }
}

/// Only what is marked `noinline` stays a call, and of the library only what needs nothing of the launch.
void mark_for_inlining(Module& module, const abi::KernelInfo& kernel) {
  SmallPtrSet<Function*, 32> need_launch;
  for (Function& function : module)
    if (function.isDeclaration() && !function.isIntrinsic()) add_callers(function, need_launch);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (need_launch.contains(&function) && !is_callee(function)) function.removeFnAttr(Attribute::NoInline);
    if (!function.hasFnAttribute(Attribute::NoInline)) function.addFnAttr(Attribute::AlwaysInline);
    forget_fast_math_attributes(function);
    declare_flushing(function, FlushedTypes::only_float);
    // `restrict` says nothing of the other work-items, whose writes a barrier makes visible.
    if (kernel.observes_groups) forget_restrict(function);
  }
}

/// Only `half` has vector arithmetic on the GPU. Loads and stores stay whole.
void split_vectors(Function& function, FunctionAnalysisManager& analyses) {
  const auto is_half_vector = [](const Instruction& instruction) {
    return instruction.getType()->isVectorTy() && instruction.getType()->getScalarType()->isHalfTy();
  };
  if (none_of(instructions(function), is_half_vector)) ScalarizerPass().run(function, analyses);
}

/// Returns the entry.
Function& specialize(Module& module, const EntryPlan& plan, TargetMachine& machine) {
  SharedLayout shared(module);
  Function& entry = make_entry(*module.getFunction(plan.kernel.name), plan, shared);
  declare_flushing(entry, FlushedTypes::only_float);
  entry.addFnAttr(kLoadsInFlightAttribute, utostr(plan.variant.loads_in_flight));
  if (!plan.kernel.is_unoptimized) {
    const bool has_hidden = hide_rare_branches(entry);
    optimize(module, machine, kOptimize);
    if (has_hidden) optimize(module, machine, kRestoreBranches);
  }
  if (plan.variant.loads_in_flight != 0) optimize(module, machine, kUnrollRemainders);
  optimize(module, machine, kFinish);
  shared.place();
  return entry;
}

/// What the kernel's own attribute promises.
abi::GpuVariant with_required_size(abi::GpuVariant variant, const abi::KernelInfo& kernel) {
  const uint64_t required = volume(kernel.required_group_size);
  if (required == 0 || required > abi::kMaxGpuGroupSize) return variant;
  variant.max_group_size = required;
  if (kernel.uniform_groups_only) variant.local_size = kernel.required_group_size;
  return variant;
}

void prepare_program(Module& module) {
  use_native_functions(module);
  if (debug_level(module) == DebugLevel::none) return;
  drop_wrapper_locations(module);
  prepare_lines(module, DICompileUnit::DebugDirectivesOnly);
}

NativeResult compile_for_gpu(std::unique_ptr<Module> module, const abi::KernelInfo& kernel, const abi::CodeKey& key,
                             const abi::GpuVariant& variant, abi::Listing listing) {
  const std::unique_ptr<TargetMachine> machine = make_target_machine(key.target);
  if (kernel.is_unoptimized) machine->setOptLevel(CodeGenOptLevel::None);
  EntryPlan plan{kernel, with_required_size(variant, kernel), is_block_kernel(find_kernel(*module, kernel.name))};
  isolate_kernel(*module, kernel.name, key.specialization, {.before_linking = prepare_program});
  cantFail(module->materializeAll());
  label_inline_ptx(*module);
  detach_debug_info(*module);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  renumber_address_spaces(*module);
  lower_primitives(*module);
  restore_register_classes(*module);
  keep_within_size_budget(*module->getFunction(kernel.name), kSizeBudget);
  mark_for_inlining(*module, kernel);
  verify(*module, "retargeting");
  optimize(*module, *machine, kFlatten);
  replace_calls(module->getFunction(abi::primitive::kNever), ConstantInt::getFalse(module->getContext()));

  if (!kernel.observes_groups) for_each(*module, widen_group_scopes);

  Function& flat = *module->getFunction(kernel.name);
  pass_answers_to_callees(flat);
  for (Argument& parameter : flat.args())
    if (kernel.arguments[parameter.getArgNo()].kind == abi::ArgumentKind::image)
      parameter.addAttr(Attribute::get(module->getContext(), kImageAttribute));
  if (variant.has_separate_buffers) {
    mark_read_only_loads(flat);
    mark_separate_accesses(flat);
  }
  std::unique_ptr<Module> spare = variant.global_size[0] != 0 && variant.joins_groups ? CloneModule(*module) : nullptr;
  Function* entry = &specialize(*module, plan, *machine);
  if (spare) plan.groups_per_block = choose_groups_per_block(*entry, plan.variant);
  if (plan.groups_per_block > 1) {
    module = std::move(spare);
    entry = &specialize(*module, plan, *machine);
    hoist_read_only_loads(*entry);
  }
  Value* zero = nullptr;
  hide_late_constants(*entry, [&] { return zero ? zero : zero = load_hidden(Hidden::zero, *entry, plan); });
  if (!kernel.is_unoptimized) balance_integer_units(*entry, [&] { return load_hidden(Hidden::one, *entry, plan); });
  for_each(*module, drop_needless_flushes);
  optimize(*module, *machine, kAvoidFaults);
  SourceFiles files;
  if (debug_level(*module) != DebugLevel::none) attach_lines(*module, files);
  verify(*module, "optimisation");

  abi::GpuCode code{.entry = entry->getName().str(),
                    .groups_per_block = plan.groups_per_block,
                    .is_recursive = has_recursion(*module),
                    .files = files.list()};
  std::string text;
  if (listing == abi::Listing::llvm) raw_string_ostream(text) << *module;
  code.ptx = mend_instructions(write_ptx(*module, *machine));
  if (subnormals_of(*module) == Subnormals::flushed) code.ptx = flush_only_floats(code.ptx);
  if (listing == abi::Listing::assembly) text = code.ptx;
  return {.code = encode(code), .listing = abi::with_names(std::move(text), code.files)};
}

class GpuBackend final : public Backend {
  [[nodiscard]] NativeResult compile(std::unique_ptr<Module> module, const abi::KernelInfo& kernel,
                                     const abi::CodeKey& key, abi::Listing listing) const override {
    return compile_for_gpu(std::move(module), kernel, key, variant_of<abi::GpuVariant>(key), listing);
  }
  [[nodiscard]] Bytes usual_variant() const override { return encode(abi::GpuVariant()); }
};

}  // namespace

const Backend& gpu_backend() {
  static const GpuBackend backend;
  return backend;
}

void register_gpu_passes(PassBuilder& builder) {
  register_named_pass<Module>(builder, "claro-gpu-spaces", renumber_address_spaces);
  register_named_pass<Function>(builder, "claro-gpu-arithmetic", [](Function& function) {
    choose_arithmetic(function, FusedTypes::all);
    approximate_divisions(function);
    forbid_reordering(function);
    define_conversions(function);
    flush_results(function, FlushedTypes::only_float);
  });
  register_named_pass<Function>(builder, "claro-gpu-active-lanes", find_active_lanes);
  register_named_pass<Function>(
      builder, "claro-gpu-reducible", [](Function& function, FunctionAnalysisManager& analyses) {
        ReversePostOrderTraversal<const Function*> order(&function);
        if (containsIrreducibleCFG<const BasicBlock*>(order, analyses.getResult<LoopAnalysis>(function)))
          canonicalize_control_flow(function);
      });
  register_named_pass<Module>(builder, "claro-gpu-late-lanes", [](Module& module, ModuleAnalysisManager& analyses) {
    if (!has_waiting_loop(module, analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager())) return;
    for (Function& function : module)
      if (!function.isDeclaration()) allow_for_late_lanes(function);
  });
  register_named_pass<Function>(builder, "claro-gpu-read-only", mark_read_only_loads);
  register_named_pass<Function>(builder, "claro-gpu-unroll-hints",
                                [](Function& function, FunctionAnalysisManager& analyses) {
                                  unroll_barrier_loops(function, analyses);
                                  unroll_triangular_nests(function, analyses);
                                  hint_unrolling(function, analyses);
                                  unroll_for_loads_in_flight(function, analyses);
                                  hint_partial_unrolling(function, analyses);
                                });
  register_named_pass<Function>(builder, "claro-restore-rare", restore_rare_branches);
  register_named_pass<Function>(builder, "claro-gpu-scalars", split_vectors);
  register_named_pass<Function>(builder, "claro-gpu-arguments", read_arguments_in_place);
  register_named_pass<Function>(builder, "claro-gpu-copies", widen_copies);
  register_named_pass<Function>(builder, "claro-gpu-null-pointers", preserve_null_pointers);
  register_named_pass<Function>(builder, "claro-gpu-atomic-sums", keep_subnormals_in_atomic_sums);
  register_named_pass<Function>(builder, "claro-gpu-atomics", scope_atomics);
  register_named_pass<Function>(builder, "claro-gpu-conversions", convert_short_integers);
  register_named_pass<Function>(builder, "claro-gpu-local-addresses", share_local_addresses);
  register_named_pass<Function>(builder, "claro-gpu-unpack", avoid_packed_integers);
}

}  // namespace claro::compiler
