#include "compiler/cpu/x86/open_results.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

Constant* power_of_two(Type* type, unsigned exponent) {
  return ConstantFP::get(type, std::ldexp(1.0, static_cast<int>(exponent)));
}

Value* to_signed(IRBuilder<>& builder, Value* real, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  Value* size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, real);
  Value* fits = builder.CreateFCmpOLT(size, power_of_two(real->getType(), bits - 1));
  return builder.CreateSelect(fits, builder.CreateFPToSI(real, type),
                              ConstantInt::get(type, APInt::getSignedMinValue(bits)));
}

Value* convert(IRBuilder<>& builder, Instruction& conversion) {
  Type* type = conversion.getType();
  const unsigned bits = type->getScalarSizeInBits();
  Value* real = conversion.getOperand(0);
  if (bits < 32) return builder.CreateTrunc(to_signed(builder, real, type->getWithNewBitWidth(32)), type);
  if (isa<FPToSIInst>(conversion)) return to_signed(builder, real, type);
  Constant* zero = ConstantFP::getZero(real->getType());
  Value* positive = builder.CreateSelect(builder.CreateFCmpOGT(real, zero), real, zero);
  return builder.CreateSelect(builder.CreateFCmpOGE(real, power_of_two(real->getType(), bits)),
                              Constant::getAllOnesValue(type), builder.CreateFPToUI(positive, type));
}

/// The instructions that LLVM would choose, but with their operands in a fixed order.
Value* pick(IRBuilder<>& builder, CmpInst::Predicate is_better, Value* first, Value* second) {
  if (isa<Constant>(first)) std::swap(first, second);
  Value* better = builder.CreateSelect(builder.CreateFCmp(is_better, first, second), first, second);
  return match(second, m_NonNaN()) ? better
                                   : builder.CreateSelect(builder.CreateFCmpUNO(second, second), first, better);
}

}  // namespace

void define_open_results(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    IRBuilder<> builder(&instruction);
    Value *a = nullptr, *b = nullptr, *result = nullptr;
    const bool is_least = match(&instruction, m_Intrinsic<Intrinsic::minnum>(m_Value(a), m_Value(b)));
    if (isa<FPToSIInst, FPToUIInst>(instruction))
      result = convert(builder, instruction);
    else if (is_least || match(&instruction, m_Intrinsic<Intrinsic::maxnum>(m_Value(a), m_Value(b))))
      result =
          match(b, m_NonZeroFP()) ? nullptr : pick(builder, is_least ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, a, b);
    if (!result) continue;
    instruction.replaceAllUsesWith(result);
    instruction.eraseFromParent();
  }
}

void remove_conversion_guards(Function& function) {
  for (Instruction& select : make_early_inc_range(instructions(function))) {
    Value* real = nullptr;
    const APFloat* limit = nullptr;
    const unsigned bits = select.getType()->getScalarSizeInBits();
    const auto fits = m_SpecificFCmp(CmpInst::FCMP_OLT, m_FAbs(m_Value(real)), m_APFloat(limit));
    if ((bits != 32 && bits != 64) || !match(&select, m_Select(fits, m_FPToSI(m_Deferred(real)), m_SignMask())) ||
        limit->getExactLog2() != static_cast<int>(bits) - 1)
      continue;
    select.replaceAllUsesWith(select.getOperand(1));
    select.eraseFromParent();
  }
}

}  // namespace claro::compiler
