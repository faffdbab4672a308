#include "compiler/cpu/x86/masks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vectorizer/vector_target.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

bool is_mask(const Value* value) { return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1); }
Type* wide_type(const Value* mask) { return mask->getType()->getWithNewBitWidth(32); }

class MaskWidening {
 public:
  explicit MaskWidening(Function& function)
      : function_(function), builder_(function.getContext()), native_(VectorTarget::of(function).register_bytes / 4) {}

  void run() {
    SmallVector<Instruction*> masks;
    for (BasicBlock* block : ReversePostOrderTraversal(&function_))
      for (Instruction& instruction : *block)
        if (is_mask(&instruction)) masks.push_back(&instruction);
    builder_.SetInsertPointPastAllocas(&function_);
    for (Argument& argument : function_.args())
      if (is_mask(&argument)) wide_[&argument] = builder_.CreateSExt(&argument, wide_type(&argument));
    for (Instruction* mask : masks) wide_[mask] = widen(*mask);
    for (Instruction* mask : masks) {
      if (const auto* phi = dyn_cast<PHINode>(mask))
        for (const Use& incoming : phi->incoming_values())
          cast<PHINode>(wide_[mask])->addIncoming(wide_of(incoming), phi->getIncomingBlock(incoming));
      redirect_uses(*mask);
    }
  }

 private:
  Value* wide_of(Value* mask) {
    return isa<Constant>(mask) ? builder_.CreateSExt(mask, wide_type(mask)) : wide_.lookup(mask);
  }
  Value* narrow(Value* wide) { return builder_.CreateICmpSLT(wide, Constant::getNullValue(wide->getType())); }

  Value* widen(Instruction& mask) {
    builder_.SetInsertPoint(&mask);
    if (auto* phi = dyn_cast<PHINode>(&mask)) return builder_.CreatePHI(wide_type(phi), phi->getNumIncomingValues());
    builder_.SetInsertPoint(mask.getNextNode());
    Value *a = nullptr, *b = nullptr, *c = nullptr;
    if (mask.isBitwiseLogicOp())
      return builder_.CreateBinOp(cast<BinaryOperator>(mask).getOpcode(), wide_of(mask.getOperand(0)),
                                  wide_of(mask.getOperand(1)));
    if (match(&mask, m_Freeze(m_Value(a)))) return builder_.CreateFreeze(wide_of(a));
    if (match(&mask, m_LogicalAnd(m_Value(a), m_Value(b))))
      return builder_.CreateAnd(wide_of(a), builder_.CreateFreeze(wide_of(b)));
    if (match(&mask, m_LogicalOr(m_Value(a), m_Value(b))))
      return builder_.CreateOr(wide_of(a), builder_.CreateFreeze(wide_of(b)));
    if (match(&mask, m_Select(m_Value(c), m_Value(a), m_Value(b))))
      return builder_.CreateSelect(is_mask(c) ? narrow(wide_of(c)) : c, wide_of(a), wide_of(b));
    if (Value* flag = getSplatValue(&mask)) {
      const ElementCount width = cast<VectorType>(mask.getType())->getElementCount();
      return builder_.CreateVectorSplat(width, builder_.CreateSExt(flag, builder_.getInt32Ty()));
    }
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&mask))
      return builder_.CreateShuffleVector(wide_of(mask.getOperand(0)), wide_of(mask.getOperand(1)),
                                          shuffle->getShuffleMask());
    if (match(&mask, m_InsertElt(m_Value(a), m_Value(b), m_Value(c))))
      return builder_.CreateInsertElement(wide_of(a), builder_.CreateSExt(b, builder_.getInt32Ty()), c);
    sources_.insert(&mask);
    return builder_.CreateSExt(&mask, wide_type(&mask));
  }

  void redirect_uses(Instruction& mask) {
    for (Use& use : make_early_inc_range(mask.uses())) {
      auto* user = cast<Instruction>(use.getUser());
      const bool is_replaced = is_mask(user) && !sources_.contains(user);
      if (is_replaced || user == wide_[&mask]) continue;
      builder_.SetInsertPoint(user);
      if (isa<BitCastInst>(user) && simplify_tests(*user, wide_[&mask])) continue;
      if (!sources_.contains(&mask) || user->getParent() != mask.getParent()) use = narrow(wide_[&mask]);
    }
  }

  /// "Any" and "all" fold the registers into one before looking at its lanes. Returns whether no other use is left.
  bool simplify_tests(Instruction& bits, Value* wide) {
    const unsigned width = cast<FixedVectorType>(wide->getType())->getNumElements(), lanes = std::min(width, native_);
    if (!isPowerOf2_32(width)) return false;
    for (User* user : make_early_inc_range(bits.users())) {
      auto* test = dyn_cast<ICmpInst>(user);
      if (!test || !test->isEquality() || !match(test->getOperand(1), m_CombineOr(m_Zero(), m_AllOnes()))) continue;
      const bool wants_all = match(test->getOperand(1), m_AllOnes());
      IRBuilder<>::InsertPointGuard guard(builder_);
      builder_.SetInsertPoint(test);
      Value* folded = nullptr;
      for (unsigned first = 0; first < width; first += lanes) {
        Value* part = builder_.CreateShuffleVector(wide, createSequentialMask(first, lanes, 0));
        folded = !folded ? part : builder_.CreateBinOp(wants_all ? Instruction::And : Instruction::Or, folded, part);
      }
      Type* type = builder_.getIntNTy(lanes);
      test->setOperand(0, builder_.CreateBitCast(narrow(folded), type));
      test->setOperand(1, wants_all ? Constant::getAllOnesValue(type) : Constant::getNullValue(type));
    }
    return bits.use_empty();
  }

  Function& function_;
  IRBuilder<> builder_;
  unsigned native_;
  DenseMap<Value*, Value*> wide_;
  SmallPtrSet<Value*, 32> sources_;  ///< masks that are not made from other masks by logic
};

}  // namespace

void widen_masks(Function& function) {
  if (!VectorTarget::of(function).mask_registers) MaskWidening(function).run();
}

}  // namespace claro::compiler
