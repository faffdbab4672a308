#include "compiler/cpu/inlining.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

#include "compiler/lowering/marks.h"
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

class Inliner {
 public:
  explicit Inliner(Optimizer& optimizer) : optimizer_(optimizer) {}

  void flatten(Function& function) {
    for (CallInst* call : calls_in(function)) {
      Function& callee = *call->getCalledFunction();
      // Clang takes every call for a possible barrier, which would stop LLVM from moving or copying it.
      if (!is_barrier(*call) && !is_sub_group_operation(*call)) {
        call->setNotConvergent();
        callee.setNotConvergent();
      }
      if (!visited_.insert(&callee).second) continue;
      if (!callee.isDeclaration()) {
        flatten(callee);
        optimizer_.run(callee, "sroa<modify-cfg>,early-cse,simplifycfg");
      }
      const auto asks_about_item = [&](CallInst* inner) {
        return !self_contained_.contains(inner->getCalledFunction()) && !is_mark(*inner->getCalledFunction());
      };
      if (!callee.isDeclaration() && callee.hasFnAttribute(Attribute::NoInline) &&
          none_of(calls_in(callee), asks_about_item))
        self_contained_.insert(&callee);
    }
    inline_direct_calls(function, [&](const Function& callee) { return !self_contained_.contains(&callee); });
  }

 private:
  Optimizer& optimizer_;
  SmallPtrSet<const Function*, 32> visited_, self_contained_;
};

}  // namespace

void inline_direct_calls(Function& caller, function_ref<bool(const Function&)> wanted) {
  // Last to first: inlining splits the block at the call, and so moves only what lies between two calls.
  const SmallVector<CallInst*> calls = calls_in(caller);
  for (CallInst* call : reverse(calls)) {
    const Function& callee = *call->getCalledFunction();
    if (callee.isDeclaration() || !wanted(callee)) continue;
    InlineFunctionInfo info;
    const InlineResult result = InlineFunction(*call, info);
    if (!result.isSuccess())
      throw std::runtime_error(cat("cannot inline '", callee.getName().str(), "': ", result.getFailureReason()));
  }
}

void erase_unused(Function& root) {
  for (bool erased = true; erased;) {
    erased = false;
    const auto sweep = [&](auto&& globals) {
      for (auto& global : make_early_inc_range(globals)) {
        global.removeDeadConstantUsers();
        if (static_cast<GlobalValue*>(&global) == &root || !global.use_empty()) continue;
        global.eraseFromParent();
        erased = true;
      }
    };
    sweep(root.getParent()->functions());
    sweep(root.getParent()->globals());
  }
}

void inline_calls(Function& kernel, Optimizer& optimizer) {
  Inliner(optimizer).flatten(kernel);
  erase_unused(kernel);
}

}  // namespace claro::compiler
