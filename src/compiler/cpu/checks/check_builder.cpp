#include "compiler/cpu/checks/check_builder.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/common/ir.h"
#include "compiler/cpu/roles.h"

namespace claro::compiler {

using namespace llvm;
using Kind = Role::Kind;

CheckBuilder::CheckBuilder(Function& function, const abi::KernelInfo& kernel)
    : IRBuilder(function.getContext()), function_(function), kernel_(kernel) {}

Value* CheckBuilder::argument_word(uint32_t offset) { return parameter_for(function_, {Kind::argument, offset}); }

Value* CheckBuilder::group_state(size_t member) {
  Value* offset = CreateAdd(header_word(offsetof(abi::CheckHeader, group_state)), getInt64(member));
  return CreatePtrAdd(parameter_for(function_, {Kind::local_memory}), offset);
}

Value* CheckBuilder::item_number() {
  if (item_number_) return item_number_;
  IRBuilder<> entry(&function_.getEntryBlock(), function_.getEntryBlock().begin());
  item_number_ = parameter_for(function_, {Kind::local_id, 2});
  for (const unsigned d : {1U, 0U})
    item_number_ = entry.CreateAdd(entry.CreateMul(item_number_, parameter_for(function_, {Kind::local_size, d})),
                                   parameter_for(function_, {Kind::local_id, d}));
  return item_number_;
}

void CheckBuilder::call_hook(std::string_view name, ArrayRef<Value*> arguments) {
  SmallVector<Value*, 8> all(arguments);
  all.append({parameter_for(function_, {Kind::origin}), item_number()});
  CreateCall(declare_opaque(*function_.getParent(), name, getVoidTy(), all), all);
}

void CheckBuilder::insert_before(Instruction& position, function_ref<void()> emit) {
  BasicBlock *head = position.getParent(), *tail = head->splitBasicBlock(&position);
  head->getTerminator()->eraseFromParent();
  SetInsertPoint(head);
  SetCurrentDebugLocation(position.getDebugLoc());
  emit();
  CreateBr(tail);
}

void CheckBuilder::rarely_when(Value* condition, function_ref<void()> body) {
  branch(condition, body, MDBuilder(getContext()).createUnlikelyBranchWeights());
}

void CheckBuilder::branch(Value* condition, function_ref<void()> body, MDNode* weights) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) {
    if (known->isOne()) body();
    return;
  }
  BasicBlock* after = BasicBlock::Create(getContext(), "checked", &function_, GetInsertBlock()->getNextNode());
  BasicBlock* then = BasicBlock::Create(getContext(), "check", &function_, after);
  CreateCondBr(condition, then, after, weights);
  SetInsertPoint(then);
  body();
  CreateBr(after);
  SetInsertPoint(after);
}

}  // namespace claro::compiler
