#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {

/// Emits `for (i = 0; i < end; i += step) body(i)` at the end of a block that has no terminator. `end` must not be 0.
/// Returns the branch that closes the loop.
inline llvm::BranchInst* emit_counted_loop(llvm::IRBuilder<>& builder, const llvm::Twine& name, llvm::Value* end,
                                           uint64_t step, llvm::function_ref<void(llvm::Value*)> body) {
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* loop = llvm::BasicBlock::Create(builder.getContext(), name, before->getParent());
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode* counter = builder.CreatePHI(end->getType(), 2, name);
  body(counter);
  llvm::Value* next = builder.CreateNUWAdd(counter, llvm::ConstantInt::get(end->getType(), step));
  counter->addIncoming(llvm::ConstantInt::get(end->getType(), 0), before);
  counter->addIncoming(next, builder.GetInsertBlock());
  llvm::BasicBlock* after = llvm::BasicBlock::Create(builder.getContext(), name + ".done", before->getParent());
  llvm::BranchInst* latch = builder.CreateCondBr(builder.CreateICmpULT(next, end), loop, after);
  builder.SetInsertPoint(after);
  return latch;
}

/// A new value that is 0 in the first iteration of `loop` and grows by `step`. The loop has a preheader and one latch.
inline llvm::Value* add_counter(const llvm::Loop& loop, llvm::Type* type, uint64_t step) {
  llvm::PHINode* counter = llvm::PHINode::Create(type, 2, "counter", loop.getHeader()->begin());
  llvm::IRBuilder<> builder(loop.getLoopLatch()->getTerminator());
  counter->addIncoming(llvm::ConstantInt::get(type, 0), loop.getLoopPreheader());
  counter->addIncoming(builder.CreateAdd(counter, llvm::ConstantInt::get(type, step)), loop.getLoopLatch());
  return counter;
}

/// Makes the latch leave `loop` once that has gone round `repeats` times.
inline void end_by_counter(const llvm::Loop& loop, llvm::Value* repeats) {
  auto* branch = llvm::cast<llvm::BranchInst>(loop.getLoopLatch()->getTerminator());
  const auto stays = loop.contains(branch->getSuccessor(0)) ? llvm::CmpInst::ICMP_NE : llvm::CmpInst::ICMP_EQ;
  llvm::Value* counter = add_counter(loop, repeats->getType(), 1);
  branch->setCondition(llvm::IRBuilder<>(branch).CreateICmp(stays, counter, repeats));
}

}  // namespace claro::compiler
