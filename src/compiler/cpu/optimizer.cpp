#include "compiler/cpu/optimizer.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>

#include "abi/primitives.h"
#include "compiler/common/unoptimized.h"
#include "compiler/cpu/passes.h"
#include "compiler/lowering/private_pointers.h"
#include "compiler/vectorizer/annotations.h"

namespace claro::compiler {
namespace {

using namespace llvm;

const Argument* separate_object(const MemoryLocation& location) {
  const auto* parameter = dyn_cast<Argument>(getUnderlyingObjectAggressive(location.Ptr));
  return parameter && parameter->hasAttribute(annotation::kSeparate) ? parameter : nullptr;
}

/// OpenCL's named address spaces do not overlap, and nothing writes to the constant one. Nor do separate parameters
/// overlap. LLVM's `noalias` would say more: that other work-items leave them alone.
struct AddressSpaceAA : AnalysisInfoMixin<AddressSpaceAA> {
  struct Result : AAResultBase {
    explicit Result(const Module& module) : private_is_generic(module.getModuleFlag(kPrivatePointsAnywhere)) {}
    [[nodiscard]] abi::AddressSpace space_of(const MemoryLocation& location) const {
      const auto space = static_cast<abi::AddressSpace>(location.Ptr->getType()->getPointerAddressSpace());
      return private_is_generic && space == abi::AddressSpace::private_memory ? abi::AddressSpace::generic : space;
    }
    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): AAResultBase is meant to be shadowed.
    AliasResult alias(const MemoryLocation& a, const MemoryLocation& b, AAQueryInfo&, const Instruction*) const {
      const bool generic = space_of(a) == abi::AddressSpace::generic || space_of(b) == abi::AddressSpace::generic;
      if (!generic && space_of(a) != space_of(b)) return AliasResult::NoAlias;
      const Argument *first = separate_object(a), *second = first ? separate_object(b) : nullptr;
      return second && first != second ? AliasResult::NoAlias : AliasResult::MayAlias;
    }
    ModRefInfo getModRefInfoMask(const MemoryLocation& location, AAQueryInfo&, bool) const {
      return space_of(location) == abi::AddressSpace::constant ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
    }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)
    static bool invalidate(Function&, const PreservedAnalyses&, FunctionAnalysisManager::Invalidator&) { return false; }

    bool private_is_generic;
  };

  static Result run(Function& function, FunctionAnalysisManager&) { return Result(*function.getParent()); }
  static inline AnalysisKey Key;
};

}  // namespace

struct Optimizer::State {
  explicit State(TargetMachine& machine) : builder(&machine, PipelineTuningOptions(), std::nullopt, &callbacks) {
    printing.registerCallbacks(callbacks);
    timing.registerCallbacks(callbacks);
    spare_unoptimized_functions(callbacks);
    functions.registerPass([] { return AddressSpaceAA(); });
    functions.registerPass([] {
      AAManager alias;
      alias.registerFunctionAnalysis<AddressSpaceAA>();
      alias.registerFunctionAnalysis<BasicAA>();
      alias.registerFunctionAnalysis<ScopedNoAliasAA>();
      return alias;
    });
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graphs, modules);
    register_cpu_passes(builder);
  }

  PassInstrumentationCallbacks callbacks;
  PrintIRInstrumentation printing;  // these two are idle without LLVM's -print-after and -time-passes
  TimePassesHandler timing;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graphs;
  ModuleAnalysisManager modules;
  PassBuilder builder;
};

Optimizer::Optimizer(TargetMachine& machine) : state_(std::make_unique<State>(machine)) {}
Optimizer::~Optimizer() = default;

void Optimizer::run(Function& function, StringRef pipeline) {
  FunctionPassManager passes;
  if (Error error = state_->builder.parsePassPipeline(passes, pipeline)) reportFatalInternalError(std::move(error));
  state_->functions.clear();
  passes.run(function, state_->functions);
  state_->functions.clear();
}

FunctionAnalysisManager& Optimizer::analyses() { return state_->functions; }

}  // namespace claro::compiler
