#include "compiler/cpu/inlining.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

#include "compiler/lowering/reference_graph.h"
#include "compiler/vectorizer/shape_analysis.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

SmallVector<CallInst*> calls_in(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledFunction() && !call->getCalledFunction()->isIntrinsic()) calls.push_back(call);
  }
  return calls;
}

/// Returns the calls that it brings along.
SmallVector<CallBase*, 8> inline_call(CallInst& call) {
  const Function& callee = *call.getCalledFunction();
  InlineFunctionInfo info;
  const InlineResult result = InlineFunction(call, info);
  if (!result.isSuccess())
    throw std::runtime_error(cat("cannot inline '", callee.getName().str(), "': ", result.getFailureReason()));
  return std::move(info.InlinedCallSites);
}

class Inliner {
 public:
  explicit Inliner(Optimizer& optimizer) : optimizer_(optimizer) {}

  void flatten(Function& function) {
    // Last to first: inlining splits the block at the call, and so moves only what lies between two calls.
    for (SmallVector<CallInst*> calls = calls_in(function); !calls.empty();) {
      CallInst* call = calls.pop_back_val();
      Function& callee = *call->getCalledFunction();
      // Clang takes every call for a possible barrier, which would stop LLVM from moving or copying it.
      if (!is_barrier(*call) && !is_sub_group_operation(*call) && !calls_primitive(*call, abi::primitive::kInStep)) {
        call->setNotConvergent();
        callee.setNotConvergent();
      }
      if (callee.isDeclaration()) continue;
      // From the top, since from the bottom each level of a chain of calls would copy all below it.
      if (callee.hasOneUse() && !callee.hasFnAttribute(Attribute::NoInline) && !visited_.contains(&callee)) {
        optimizer_.run(callee, kTidy);
        for (CallBase* inner : inline_call(*call)) calls.push_back(cast<CallInst>(inner));
        callee.deleteBody();
        continue;
      }
      prepare(callee);
      if (!is_callee(callee) && !self_contained_.contains(&callee)) inline_call(*call);
    }
  }

 private:
  static constexpr StringLiteral kTidy = "sroa<modify-cfg>,claro-equalities,early-cse,simplifycfg";

  void prepare(Function& callee) {
    if (!visited_.insert(&callee).second) return;
    flatten(callee);
    optimizer_.run(callee, kTidy);
    const auto asks_about_item = [&](CallInst* inner) { return !self_contained_.contains(inner->getCalledFunction()); };
    if (!is_callee(callee) && callee.hasFnAttribute(Attribute::NoInline) && none_of(calls_in(callee), asks_about_item))
      self_contained_.insert(&callee);
  }

  Optimizer& optimizer_;
  SmallPtrSet<const Function*, 32> visited_, self_contained_;
};

}  // namespace

void inline_direct_calls(Function& caller, function_ref<bool(const Function&)> wanted) {
  const SmallVector<CallInst*> calls = calls_in(caller);
  for (CallInst* call : reverse(calls))
    if (const Function& callee = *call->getCalledFunction(); !callee.isDeclaration() && wanted(callee))
      inline_call(*call);
}

void erase_unused(Function& root) { delete_unreachable(*root.getParent(), &root); }

void inline_calls(Function& kernel, Optimizer& optimizer) {
  Inliner(optimizer).flatten(kernel);
  erase_unused(kernel);
}

}  // namespace claro::compiler
