#include "compiler/cpu/shared_operands.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// Between two scalars, for each lane.
struct Choice {
  Value *condition, *yes, *no;
};

class Mover {
 public:
  explicit Mover(Instruction& instruction) : instruction_(instruction), builder_(&instruction) {}

  /// What takes the instruction's place, or null.
  Value* run() {
    if (isa<SelectInst>(instruction_)) return choose_sign();
    const bool is_product = instruction_.getOpcode() == Instruction::FMul;
    if (!is_product && !match(&instruction_, m_Intrinsic<Intrinsic::fma>())) return nullptr;
    for (const unsigned side : {0, 1}) {
      Use &own = instruction_.getOperandUse(side), &other = instruction_.getOperandUse(1 - side);
      Value *shared = getSplatValue(other), *negated = nullptr;
      if (!shared) continue;
      if (own->hasOneUse() && is_product)
        if (Value* chosen = multiply_choice(own, shared)) return chosen;
      if (!isa<UnaryOperator>(own) || !match(own.get(), m_FNeg(m_Value(negated)))) continue;
      own = negated;
      other = splat(builder_.CreateFNeg(shared));
    }
    return nullptr;
  }

 private:
  Value* splat(Value* scalar) {
    return builder_.CreateVectorSplat(cast<VectorType>(instruction_.getType())->getElementCount(), scalar);
  }

  static Value* common_condition(Value* condition) {
    return condition->getType()->isVectorTy() ? getSplatValue(condition) : condition;
  }

  /// `(c ? a : b) * shared`, which is how programs switch a term off.
  Value* multiply_choice(Value* factor, Value* shared) {
    Choice choice{};
    if (match(factor, m_Select(m_Value(choice.condition), m_Value(choice.yes), m_Value(choice.no))))
      choice = {choice.condition, getSplatValue(choice.yes), getSplatValue(choice.no)};
    else if (match(factor, m_UIToFP(m_Value(choice.condition))) && choice.condition->getType()->isIntOrIntVectorTy(1))
      choice = {choice.condition, ConstantFP::get(shared->getType(), 1), ConstantFP::getZero(shared->getType())};
    // Where subnormal numbers are flushed, LLVM would not do so for a product with 1.
    if (!choice.yes || !choice.no ||
        instruction_.getFunction()->getDenormalMode(shared->getType()->getFltSemantics()) != DenormalMode::getIEEE())
      return nullptr;

    choice = {choice.condition, builder_.CreateFMul(choice.yes, shared), builder_.CreateFMul(choice.no, shared)};
    if (Value* a = nullptr, *b = nullptr; match(choice.condition, m_LogicalAnd(m_Value(a), m_Value(b)))) {
      if (common_condition(a)) std::swap(a, b);
      if (Value* common = common_condition(b))
        choice = {builder_.CreateFreeze(a), builder_.CreateSelect(builder_.CreateFreeze(common), choice.yes, choice.no),
                  choice.no};
    }
    return builder_.CreateSelect(choice.condition, splat(choice.yes), splat(choice.no));
  }

  /// `c ? -x : x`, and the same with `fabs(x)` or `-fabs(x)`.
  Value* choose_sign() {
    Value* common = common_condition(instruction_.getOperand(0));
    if (!common) return nullptr;
    Type* bits = VectorType::getInteger(cast<VectorType>(instruction_.getType()));
    const APInt sign = APInt::getSignMask(bits->getScalarSizeInBits());
    for (const unsigned side : {1, 2}) {
      Value *changed = instruction_.getOperand(side), *plain = instruction_.getOperand(3 - side), *inner = changed;
      const bool negates = isa<UnaryOperator>(changed) && match(changed, m_FNeg(m_Value(inner)));
      const bool clears = match(inner, m_FAbs(m_Specific(plain)));
      if (!changed->hasOneUse() || !(clears || (negates && inner == plain))) continue;
      Value *mask = builder_.getInt(sign), *none = builder_.getIntN(sign.getBitWidth(), 0);
      mask = side == 1 ? builder_.CreateSelect(common, mask, none) : builder_.CreateSelect(common, none, mask);
      const auto operation = !clears ? Instruction::Xor : negates ? Instruction::Or : Instruction::And;
      Value* operand = splat(operation == Instruction::And ? builder_.CreateNot(mask) : mask);
      return builder_.CreateBitCast(builder_.CreateBinOp(operation, builder_.CreateBitCast(plain, bits), operand),
                                    instruction_.getType());
    }
    return nullptr;
  }

  Instruction& instruction_;
  IRBuilder<> builder_;
};

}  // namespace

void move_work_to_shared_operands(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.getType()->isVectorTy() || !instruction.getType()->isFPOrFPVectorTy()) continue;
    Value* replacement = Mover(instruction).run();
    if (!replacement) continue;
    instruction.replaceAllUsesWith(replacement);
    instruction.eraseFromParent();
  }
}

}  // namespace claro::compiler
