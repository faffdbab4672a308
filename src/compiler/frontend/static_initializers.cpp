#include "compiler/frontend/static_initializers.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Evaluator.h>

#include "compiler/lowering/promote_variables.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kConstructors = "llvm.global_ctors", kEnterGuard = "__cxa_guard_acquire";

/// One function for each variable, in the order in which they must run. `callers` gets those that only call them.
SmallVector<Function*> initializers_in(const GlobalVariable& list, SmallVector<Function*>& callers) {
  SmallVector<Function*> initializers;
  for (const Value* entry : list.getInitializer()->operand_values()) {
    auto* function = cast<Function>(cast<Constant>(entry)->getAggregateElement(1));
    if (!is_kernel(*function)) {
      initializers.push_back(function);
      continue;
    }
    callers.push_back(function);
    for (const Instruction& instruction : instructions(*function))
      if (const auto* call = dyn_cast<CallInst>(&instruction)) initializers.push_back(call->getCalledFunction());
  }
  return initializers;
}

/// The evaluator keeps no generic pointer in memory, calls nothing outside, and sets no variable that others may
/// define.
void prepare_for_evaluation(Module& module) {
  for (Function& function : module)
    if (!function.isDeclaration()) promote_variables(function);
  replace_calls(module.getFunction(kEnterGuard), ConstantInt::get(Type::getInt32Ty(module.getContext()), 1));
  if (Function* leave = module.getFunction("__cxa_guard_release"))
    for (User* call : make_early_inc_range(leave->users())) cast<Instruction>(call)->eraseFromParent();
  for (GlobalVariable& variable : module.globals()) {
    if (variable.hasLinkOnceLinkage() || variable.hasWeakLinkage()) variable.setLinkage(GlobalValue::InternalLinkage);
    // Nor can it set one byte of a guard, which has no use where each initializer runs once.
    for (User* user : make_early_inc_range(variable.users()))
      if (variable.getName().starts_with("_ZGV") && isa<StoreInst>(user)) cast<StoreInst>(user)->eraseFromParent();
  }
}

void run_initializers(Module& module, ArrayRef<Function*> initializers, ErrorLog& errors) {
  ValueToValueMapTy copies, originals;
  const std::unique_ptr<Module> copy = CloneModule(module, copies);
  for (GlobalValue& global : module.global_values()) originals[copies[&global]] = &global;
  prepare_for_evaluation(*copy);
  const TargetLibraryInfoImpl no_library(module.getTargetTriple());
  const TargetLibraryInfo library(no_library);
  for (Function* initializer : initializers) {
    Evaluator evaluator(module.getDataLayout(), &library);
    Constant* nothing = nullptr;
    if (!evaluator.EvaluateFunction(cast<Function>(copies[initializer]), nothing, SmallVector<Constant*>())) {
      const auto body = instructions(*initializer);
      const auto located = find_if(
          body, [](const Instruction& each) { return each.getDebugLoc() && each.getDebugLoc().getLine() != 0; });
      errors.error(located != body.end() ? *located : *body.begin(),
                   "this variable's initial value cannot be worked out while the program is built; make its "
                   "constructor 'constexpr', or set it in a kernel");
      continue;
    }
    for (const auto& [variable, value] : evaluator.getMutatedInitializers()) {
      if (!variable->getParent()) continue;  // it stands for a private variable
      variable->setInitializer(value);
      cast<GlobalVariable>(originals[variable])->setInitializer(MapValue(value, originals));
    }
  }
}

}  // namespace

void evaluate_static_initializers(Module& module, ErrorLog& errors) {
  if (GlobalVariable* list = module.getNamedGlobal(kConstructors)) {
    SmallVector<Function*> callers;
    const SmallVector<Function*> initializers = initializers_in(*list, callers);
    run_initializers(module, initializers, errors);
    list->eraseFromParent();
    for (Function* function : concat<Function* const>(callers, initializers)) {
      function->removeDeadConstantUsers();
      function->eraseFromParent();
    }
  }
  if (const Function* guard = module.getFunction(kEnterGuard))
    for (const User* call : guard->users())
      errors.error(*cast<Instruction>(call),
                   "a static variable in a function needs a constant initial value, since many work-items reach it "
                   "at once; make its constructor 'constexpr', or move it to file scope");
}

}  // namespace claro::compiler
