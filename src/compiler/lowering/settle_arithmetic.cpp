#include "compiler/lowering/settle_arithmetic.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/common/ir.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

bool is_fused(const Type* type, FusedTypes fused) {
  type = type->getScalarType();
  if (type->isHalfTy()) return fused == FusedTypes::all;
  return fused != FusedTypes::none && (type->isFloatTy() || type->isDoubleTy());
}

void replace(Instruction& old, Value* with) {
  old.replaceAllUsesWith(with);
  old.eraseFromParent();
}

/// Whether `value` stays the same throughout `loop` or, without one, throughout the function's run.
bool is_invariant(const Value* value, const Loop* loop, unsigned depth = 0) {
  constexpr unsigned kDeepest = 4;
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || (loop && !loop->contains(instruction))) return true;
  return depth < kDeepest && isa<BinaryOperator, UnaryOperator, CastInst>(instruction) &&
         all_of(instruction->operands(), [&](const Value* each) { return is_invariant(each, loop, depth + 1); });
}

bool may_use_reciprocal(const User* user, const Value* divisor) {
  return match(user, m_FDiv(m_Value(), m_Specific(divisor))) && cast<Instruction>(user)->hasAllowReciprocal();
}

void share_reciprocals(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SmallVector<Instruction*> divisions;
  for (Instruction& instruction : instructions(function)) {
    if (instruction.getOpcode() != Instruction::FDiv || match(instruction.getOperand(0), m_FPOne())) continue;
    const Value* divisor = instruction.getOperand(1);
    const auto is_like = [&](const User* user) { return may_use_reciprocal(user, divisor); };
    if (is_like(&instruction) &&
        (is_invariant(divisor, loops.getLoopFor(instruction.getParent())) || count_if(divisor->users(), is_like) > 1))
      divisions.push_back(&instruction);
  }
  for (Instruction* division : divisions) {
    IRBuilder<> builder(division, division->getMetadata(LLVMContext::MD_fpmath));
    builder.setFastMathFlags(division->getFastMathFlags());
    Value* reciprocal = builder.CreateFDiv(ConstantFP::get(division->getType(), 1), division->getOperand(1));
    replace(*division, builder.CreateFMul(division->getOperand(0), reciprocal));
  }
}

class Fuser {
 public:
  explicit Fuser(Instruction& sum) : builder_(&sum), may_reorder_(sum.hasAllowReassoc()) {
    builder_.setFastMathFlags(sum.getFastMathFlags());
  }

  /// `term + other`, either of them negated. Null unless `term` has a product to fuse.
  Value* add(Value* term, bool negates_term, Value* other, bool negates_other, unsigned depth = 0) {
    constexpr unsigned kDeepest = 16;
    auto* instruction = dyn_cast<Instruction>(term);
    if (!instruction || !isa<FPMathOperator>(instruction) || !instruction->hasAllowContract()) return nullptr;
    Value *a = nullptr, *b = nullptr, *c = nullptr, *rest = nullptr;
    if (match(term, m_FNeg(m_Value(a)))) return add(a, !negates_term, other, negates_other, depth);
    if (match(term, m_FMul(m_Value(a), m_Value(b))))
      rest = with_sign(other, negates_other);
    else if (may_reorder_ && depth < kDeepest &&
             match(term, m_OneUse(m_Intrinsic<Intrinsic::fma>(m_Value(a), m_Value(b), m_Value(c)))))
      rest = add(c, negates_term, other, negates_other, depth + 1);
    return rest ? builder_.CreateFMA(with_sign(a, negates_term), b, rest) : nullptr;
  }

 private:
  Value* with_sign(Value* value, bool negates) { return negates ? builder_.CreateFNeg(value) : value; }

  IRBuilder<> builder_;
  bool may_reorder_;
};

void fuse_sum(Instruction& sum) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  Value *left = sum.getOperand(0), *right = sum.getOperand(1);
  Fuser fuser(sum);
  // A product that is needed anyway is the second choice.
  Value* fused = left->hasOneUse() ? fuser.add(left, false, right, subtracts) : nullptr;
  if (!fused) fused = fuser.add(right, subtracts, left, false);
  if (!fused) fused = fuser.add(left, false, right, subtracts);
  if (!fused) return;
  sum.replaceAllUsesWith(fused);
  RecursivelyDeleteTriviallyDeadInstructions(&sum);
}

/// For a function or a call.
void forget_number_classes(auto& subject) {
  subject.removeRetAttr(Attribute::NoFPClass);
  for (unsigned index = 0; index < subject.arg_size(); ++index) subject.removeParamAttr(index, Attribute::NoFPClass);
}

}  // namespace

void allow_infinities(Function& function) {
  forget_number_classes(function);
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallBase>(&instruction)) forget_number_classes(*call);
    if (!isa<FPMathOperator>(instruction)) continue;
    instruction.setHasNoInfs(false);
    instruction.setHasNoNaNs(false);
  }
}

bool has_relaxed_arithmetic(const Function& function) {
  return any_of(instructions(function),
                [](const Instruction& each) { return isa<FPMathOperator>(each) && each.getFastMathFlags().any(); });
}

void choose_arithmetic(Function& function, FusedTypes fused) {
  if (function.hasFnAttribute(kUnoptimizedAttribute)) fused = FusedTypes::none;
  if (has_relaxed_arithmetic(function)) share_reciprocals(function);
  SmallVector<WeakVH> sums;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    Value *a = nullptr, *b = nullptr, *c = nullptr;
    const bool fuses = is_fused(instruction.getType(), fused);
    if (match(&instruction, m_Intrinsic<Intrinsic::fmuladd>(m_Value(a), m_Value(b), m_Value(c)))) {
      IRBuilder<> builder(&instruction);
      Type* type = instruction.getType();
      const bool widens =
          type->getScalarType()->isHalfTy() && !fuses && !function.hasFnAttribute(kUnoptimizedAttribute);
      // Each operation on halves converts to float and back. A product of two is exact there, so it need not.
      if (widens)
        for (Value** operand : {&a, &b, &c})
          *operand = builder.CreateFPExt(*operand, type->getWithNewType(builder.getFloatTy()));
      Value* sum =
          is_fused(a->getType(), fused) ? builder.CreateFMA(a, b, c) : builder.CreateFAdd(builder.CreateFMul(a, b), c);
      replace(instruction, builder.CreateFPTrunc(sum, type));
    } else if (fuses && is_contained({Instruction::FAdd, Instruction::FSub}, instruction.getOpcode()) &&
               instruction.hasAllowContract()) {
      sums.emplace_back(&instruction);
    }
  }
  for (Value* sum : sums)
    if (sum) fuse_sum(*cast<Instruction>(sum));
}

void forbid_reordering(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (Value* fenced = nullptr; match(&instruction, m_Intrinsic<Intrinsic::arithmetic_fence>(m_Value(fenced))))
      replace(instruction, fenced);
    else if (isa<FPMathOperator>(instruction))
      instruction.copyFastMathFlags(FastMathFlags());
  }
}

}  // namespace claro::compiler
