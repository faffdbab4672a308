#include "compiler/nvptx/float_atomics.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/lowering/subnormals.h"
#include "compiler/nvptx/address_spaces.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// Half of the step to either of its neighbours is more than any subnormal number.
constexpr double kLarge = 0x1p-101;

/// Puts the loop after `end`, and returns what the location held.
Value* add_exactly(AtomicRMWInst& sum, Instruction& end) {
  BasicBlock *before = end.getParent(), *after = end.getSuccessor(0);
  IRBuilder<> builder(&end);
  Type *real = sum.getType(), *bits = builder.getInt32Ty();
  LoadInst* guess = builder.CreateAlignedLoad(bits, sum.getPointerOperand(), sum.getAlign());
  guess->setAtomic(AtomicOrdering::Monotonic, sum.getSyncScopeID());
  BasicBlock* attempt = BasicBlock::Create(sum.getContext(), "attempt", before->getParent());
  BasicBlock* swap = BasicBlock::Create(sum.getContext(), "swap", before->getParent());
  BasicBlock* done = BasicBlock::Create(sum.getContext(), "added", before->getParent());
  end.setSuccessor(0, attempt);

  builder.SetInsertPoint(attempt);
  PHINode* expected = builder.CreatePHI(bits, 2);
  Value* old = builder.CreateBitCast(expected, real);
  Value* wanted = builder.CreateBitCast(builder.CreateFAdd(old, sum.getValOperand()), bits);
  // Many work-items add zero, and would only be in each other's way.
  Value* is_needless =
      sum.getOrdering() == AtomicOrdering::Monotonic ? builder.CreateICmpEQ(wanted, expected) : builder.getFalse();
  builder.CreateCondBr(is_needless, done, swap);

  builder.SetInsertPoint(swap);
  Value* outcome = builder.CreateAtomicCmpXchg(sum.getPointerOperand(), expected, wanted, sum.getAlign(),
                                               sum.getOrdering(), AtomicOrdering::Monotonic, sum.getSyncScopeID());
  expected->addIncoming(guess, before);
  expected->addIncoming(builder.CreateExtractValue(outcome, 0), swap);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), done, attempt);
  BranchInst::Create(after, done);
  return old;
}

void guard(AtomicRMWInst& sum) {
  IRBuilder<> builder(&sum);
  // The GPU has no atomic difference.
  if (sum.getOperation() == AtomicRMWInst::FSub) sum.setOperand(1, builder.CreateFNeg(sum.getValOperand()));
  sum.setOperation(AtomicRMWInst::FAdd);
  Value* is_tiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, sum.getValOperand()),
                                         ConstantFP::get(sum.getType(), kLarge));
  if (const auto* known = dyn_cast<ConstantInt>(is_tiny); known && known->isZero()) return;
  Instruction *tiny = nullptr, *large = nullptr;
  SplitBlockAndInsertIfThenElse(is_tiny, sum.getIterator(), &tiny, &large,
                                MDBuilder(sum.getContext()).createUnlikelyBranchWeights());
  BasicBlock* after = sum.getParent();
  sum.moveBefore(large->getIterator());
  Value* exact = add_exactly(sum, *tiny);
  PHINode* found = PHINode::Create(sum.getType(), 2, "found", after->begin());
  sum.replaceAllUsesWith(found);
  for (BasicBlock* from : predecessors(after)) found->addIncoming(from == sum.getParent() ? &sum : exact, from);
}

}  // namespace

void keep_subnormals_in_atomic_sums(Function& function) {
  if (subnormals_of(*function.getParent()) == Subnormals::flushed) return;
  SmallVector<AtomicRMWInst*> sums;
  for (Instruction& instruction : instructions(function))
    if (auto* sum = dyn_cast<AtomicRMWInst>(&instruction);
        sum && is_contained({AtomicRMWInst::FAdd, AtomicRMWInst::FSub}, sum->getOperation()) &&
        sum->getType()->isFloatTy() && sum->getPointerAddressSpace() != kShared)
      sums.push_back(sum);
  for (AtomicRMWInst* sum : sums) guard(*sum);
}

}  // namespace claro::compiler::nvptx
