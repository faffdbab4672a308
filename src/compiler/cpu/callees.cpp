#include "compiler/cpu/callees.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/IPO/DeadArgumentElimination.h>

#include "compiler/common/by_value.h"
#include "compiler/common/ir.h"
#include "compiler/vectorizer/annotations.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Callees first. `visit` also learns whether the function is in a cycle.
void visit_calls(Function& item, function_ref<void(Function*, bool)> visit) {
  if (none_of(*item.getParent(), is_callee)) return visit(&item, false);
  CallGraph graph(*item.getParent());
  for (auto cycle = scc_begin(graph[&item]); !cycle.isAtEnd(); ++cycle)
    for (const CallGraphNode* node : *cycle)
      if (Function* function = node->getFunction(); function && (function == &item || is_callee(*function)))
        visit(function, cycle.hasCycle());
}

SmallVector<Type*> own_types(const Function& callee, bool is_checked) {
  SmallVector<Type*> types;
  for (const Argument& parameter : callee.args()) {
    types.push_back(parameter.getType());
    if (!is_checked || !parameter.getType()->isPointerTy()) continue;
    types.push_back(Type::getInt32Ty(callee.getContext()));
    types.append(kReachParameters - 1, Type::getInt64Ty(callee.getContext()));
  }
  return types;
}

size_t parameters_for(const Value& own, bool is_checked) {
  return is_checked && own.getType()->isPointerTy() ? 1 + kReachParameters : 1;
}

Function* with_roles(Function& source, ArrayRef<RoleParameter> roles, bool is_checked) {
  Function* callee = move_body(source, source.getName() + ".callee", roles, own_types(source, is_checked));
  for (Argument& own : drop_begin(callee->args(), roles.size()))
    own.addAttr(Attribute::get(source.getContext(), annotation::kVarying));
  IRBuilder<> builder(&callee->getEntryBlock().front());
  Argument* next = callee->arg_begin() + roles.size();
  for (Argument& parameter : source.args()) {
    Value* value = std::exchange(next, next + parameters_for(parameter, is_checked));
    if (parameter.hasByValAttr()) value = copy_by_value(parameter, value, parameter.getParamAlign(), builder);
    parameter.replaceAllUsesWith(value);
  }
  return callee;
}

void redirect(CallInst& call, Function& callee, ArrayRef<RoleParameter> roles, bool is_checked) {
  SmallVector<Value*, 64> arguments;
  for (const RoleParameter& parameter : roles) arguments.push_back(parameter_for(*call.getFunction(), parameter.role));
  for (Value* own : call.args()) {
    arguments.push_back(own);
    for (size_t left = parameters_for(*own, is_checked); left > 1; --left)
      arguments.push_back(PoisonValue::get(callee.getArg(arguments.size())->getType()));
  }
  call.replaceAllUsesWith(IRBuilder<>(&call).CreateCall(&callee, arguments));
  call.eraseFromParent();
}

}  // namespace

void give_roles_to_callees(Function& item, ArrayRef<RoleParameter> roles, bool is_checked) {
  SmallVector<std::pair<Function*, Function*>> replaced;
  for (Function* source : item_and_callees(item))
    if (source != &item) replaced.emplace_back(source, with_roles(*source, roles, is_checked));
  for (const auto [source, callee] : replaced) {
    for (User* user : make_early_inc_range(source->users()))
      redirect(*cast<CallInst>(user), *callee, roles, is_checked);
    source->eraseFromParent();
  }
}

SmallVector<Function*> item_and_callees(Function& item) {
  SmallVector<Function*> functions;
  visit_calls(item, [&](Function* function, bool) { functions.push_back(function); });
  std::ranges::reverse(functions);
  return functions;
}

SmallPtrSet<Function*, 4> recursive_callees(Function& item) {
  SmallPtrSet<Function*, 4> functions;
  visit_calls(item, [&](Function* function, bool is_in_cycle) {
    if (is_in_cycle) functions.insert(function);
  });
  return functions;
}

void drop_unused_parameters(Function& item) {
  if (none_of(*item.getParent(), is_callee)) return;
  item.setLinkage(Function::ExternalLinkage);  // so that it keeps its own
  ModuleAnalysisManager analyses;
  DeadArgumentEliminationPass().run(*item.getParent(), analyses);
  item.setLinkage(Function::InternalLinkage);
}

}  // namespace claro::compiler
