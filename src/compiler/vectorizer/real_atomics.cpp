#include "compiler/vectorizer/real_atomics.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/vectorizer/addresses.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// The operand that changes nothing.
Constant* neutral_operand(const AtomicRMWInst& atomic) {
  if (atomic.getOperation() == AtomicRMWInst::FAdd) return ConstantFP::getNegativeZero(atomic.getType());
  return atomic.getOperation() == AtomicRMWInst::FSub ? ConstantFP::getZero(atomic.getType())
                                                      : ConstantFP::getQNaN(atomic.getType());
}

/// What each lane applies. A minimum or maximum that nobody reads can be taken among the lanes first.
SmallVector<Value*, 16> operands_of(AtomicRMWInst& atomic, ValueForms& forms, WideBuilder& builder) {
  Value* operands = builder.CreateSelect(builder.mask(), forms.vector(atomic.getValOperand()),
                                         builder.splat(neutral_operand(atomic)));
  if (atomic.use_empty() && atomic.getOperation() == AtomicRMWInst::FMin) return {builder.CreateFPMinReduce(operands)};
  if (atomic.use_empty() && atomic.getOperation() == AtomicRMWInst::FMax) return {builder.CreateFPMaxReduce(operands)};
  SmallVector<Value*, 16> each;
  for (unsigned lane = 0; lane < builder.width(); ++lane) each.push_back(builder.CreateExtractElement(operands, lane));
  return each;
}

Wide update_once(AtomicRMWInst& atomic, Value* address, ValueForms& forms, WideBuilder& builder) {
  const SmallVector<Value*, 16> operands = operands_of(atomic, forms, builder);
  Type *real = atomic.getType(), *bits = builder.getIntNTy(real->getScalarSizeInBits());
  LoadInst* guess = builder.CreateAlignedLoad(bits, address, atomic.getAlign());
  guess->setAtomic(AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  BasicBlock *before = builder.GetInsertBlock(), *done = builder.new_block("updated"),
             *attempt = builder.new_block("attempt");
  builder.CreateBr(attempt);

  builder.SetInsertPoint(attempt);
  PHINode* expected = builder.CreatePHI(bits, 2);
  Value *value = builder.CreateBitCast(expected, real), *found = PoisonValue::get(builder.widen(real));
  for (const auto [lane, operand] : enumerate(operands)) {
    if (!atomic.use_empty()) found = builder.CreateInsertElement(found, value, lane);
    value = buildAtomicRMWValue(atomic.getOperation(), builder, value, operand);
  }
  Value* outcome = builder.CreateAtomicCmpXchg(
      address, expected, builder.CreateBitCast(value, bits), atomic.getAlign(), atomic.getOrdering(),
      AtomicCmpXchgInst::getStrongestFailureOrdering(atomic.getOrdering()), atomic.getSyncScopeID());
  expected->addIncoming(guess, before);
  expected->addIncoming(builder.CreateExtractValue(outcome, 0), attempt);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), done, attempt);

  builder.SetInsertPoint(done);
  return atomic.use_empty() ? Wide() : Wide{found};
}

}  // namespace

Wide widen_real_atomic(AtomicRMWInst& atomic, ValueForms& forms, WideBuilder& builder,
                       function_ref<Wide()> lane_by_lane) {
  Value* pointer = atomic.getPointerOperand();
  const Shape shape = forms.shape(pointer);
  const bool has_neutral_operand = is_contained(
      {AtomicRMWInst::FAdd, AtomicRMWInst::FSub, AtomicRMWInst::FMin, AtomicRMWInst::FMax}, atomic.getOperation());
  if (!has_neutral_operand || atomic.getType()->isVectorTy()) return lane_by_lane();
  if (shape.is_uniform()) return update_once(atomic, forms.base(pointer), forms, builder);
  if (shape.is_exact()) return lane_by_lane();

  Addresses addresses(pointer, forms, builder);
  if (addresses.scratch) return lane_by_lane();  // those become plain updates
  Value* locators = builder.CreateFreeze(addresses.locators());
  Value* last = builder.CreateExtractElement(locators, builder.last_active_lane());
  Value* elsewhere = builder.CreateAnd(builder.mask(), builder.CreateICmpNE(locators, builder.splat(last)));
  return builder.branch(builder.any(elsewhere), lane_by_lane,
                        [&] { return update_once(atomic, addresses.at(last), forms, builder); });
}

}  // namespace claro::compiler
