#include "compiler/cpu/x86/masked_stores.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vectorizer/vector_target.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// The code generator would turn a load, a blend and a store back into a masked store, which is microcoded on AMD's
/// cores and cannot forward to a load on any. It leaves volatile stores alone.
void protect_blended_stores(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    const auto* blend = store ? dyn_cast<SelectInst>(store->getValueOperand()) : nullptr;
    if (!blend || !blend->getCondition()->getType()->isVectorTy()) continue;
    const auto old = m_Load(m_Specific(store->getPointerOperand()));
    if (match(blend->getTrueValue(), old) || match(blend->getFalseValue(), old)) store->setVolatile(true);
  }
}

/// LLVM 22 merges a truncation into a masked store, and if it then sees that one lane is on, stores that lane's
/// untruncated value, over its neighbours. So it does not get to see.
void hide_constant_store_masks(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    auto* store = dyn_cast<IntrinsicInst>(&instruction);
    if (!store || store->getIntrinsicID() != Intrinsic::masked_store) continue;
    Use& mask = store->getArgOperandUse(store->arg_size() - 1);
    const auto* known = dyn_cast<Constant>(mask);
    if (!known) continue;
    const unsigned lanes = cast<FixedVectorType>(mask->getType())->getNumElements();
    IRBuilder<> builder(store);
    Type *word = builder.getInt64Ty(), *whole = builder.getIntNTy(lanes);
    Value* hidden = ConstantInt::get(whole, 0);
    for (unsigned first = 0; first < lanes; first += 64) {
      uint64_t bits = 0;
      for (unsigned lane = first; lane < std::min(lanes, first + 64); ++lane)
        bits |= uint64_t{known->getAggregateElement(lane)->isOneValue()} << (lane - first);
      CallInst* same = builder.CreateCall(InlineAsm::get(FunctionType::get(word, word, false), "", "=r,0", false),
                                          builder.getInt64(bits));
      same->setDoesNotAccessMemory();
      hidden = builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(same, whole), first), hidden);
    }
    mask = builder.CreateBitCast(hidden, mask->getType());
  }
}

}  // namespace

void protect_masked_stores(Function& function) {
  VectorTarget::of(function).mask_registers ? hide_constant_store_masks(function) : protect_blended_stores(function);
}

}  // namespace claro::compiler
