#include "compiler/lowering/wide_conversions.h"

#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr unsigned kWordBits = 64;

Value* negated_if(IRBuilder<>& builder, Value* condition, Value* x) {
  return builder.CreateSelect(condition,
                              x->getType()->isFPOrFPVectorTy() ? builder.CreateFNeg(x) : builder.CreateNeg(x), x);
}

/// Converts the 64 leading bits, of which the last also tells whether any later one is set, so it rounds only once.
Value* from_unsigned(IRBuilder<>& builder, Value* integer, Type* result) {
  Type* wide = integer->getType();
  Type* word = wide->getWithNewBitWidth(kWordBits);
  Value* high = builder.CreateTrunc(builder.CreateLShr(integer, kWordBits), word);
  Value* excess = builder.CreateSub(ConstantInt::get(word, kWordBits),
                                    builder.CreateBinaryIntrinsic(Intrinsic::ctlz, high, builder.getFalse()));
  Value* shift = builder.CreateZExt(excess, wide);
  Value* leading = builder.CreateLShr(integer, shift);
  Value* is_inexact = builder.CreateICmpNE(builder.CreateShl(leading, shift), integer);
  Value* sticky = builder.CreateOr(builder.CreateTrunc(leading, word), builder.CreateZExt(is_inexact, word));

  // Whatever a float has to round is infinite as a half.
  Type* real = result->getScalarType()->isHalfTy() ? result->getWithNewType(builder.getFloatTy()) : result;
  const fltSemantics& format = real->getScalarType()->getFltSemantics();
  Type* bits = word->getWithNewBitWidth(real->getScalarSizeInBits());
  Value* exponent = builder.CreateAdd(builder.CreateTrunc(excess, bits),
                                      ConstantInt::get(bits, APFloat::semanticsMaxExponent(format)));
  Value* scale = builder.CreateBitCast(builder.CreateShl(exponent, APFloat::semanticsPrecision(format) - 1), real);
  return builder.CreateFPTrunc(builder.CreateFMul(builder.CreateUIToFP(sticky, real), scale), result);
}

Value* to_real(IRBuilder<>& builder, Value* integer, bool is_signed, Type* result) {
  if (!is_signed) return from_unsigned(builder, integer, result);
  Value* is_negative = builder.CreateIsNeg(integer);
  return negated_if(builder, is_negative, from_unsigned(builder, negated_if(builder, is_negative, integer), result));
}

/// Every step in double is exact.
Value* to_integer(IRBuilder<>& builder, Value* real, Type* result) {
  Type* type = real->getType()->getWithNewType(builder.getDoubleTy());
  Type* word = result->getWithNewBitWidth(kWordBits);
  Value* x = builder.CreateFPExt(real, type);
  Value* magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, x);
  Value* high = builder.CreateFPToUI(builder.CreateFMul(magnitude, ConstantFP::get(type, 0x1p-64)), word);
  Value* taken = builder.CreateFMul(builder.CreateUIToFP(high, type), ConstantFP::get(type, 0x1p64));
  Value* low = builder.CreateFPToUI(builder.CreateFSub(magnitude, taken), word);
  Value* upper = builder.CreateShl(builder.CreateZExt(high, result), kWordBits);
  Value* whole = builder.CreateOr(upper, builder.CreateZExt(low, result));
  return negated_if(builder, builder.CreateFCmpOLT(x, ConstantFP::getZero(type)), whole);
}

}  // namespace

Value* expand_wide_conversion(Instruction& instruction) {
  if (!isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(instruction)) return nullptr;
  Value* operand = instruction.getOperand(0);
  Type* result = instruction.getType();
  const bool gives_integer = result->isIntOrIntVectorTy();
  if ((gives_integer ? result : operand->getType())->getScalarSizeInBits() <= kWordBits) return nullptr;
  IRBuilder<> builder(&instruction);
  return gives_integer ? to_integer(builder, operand, result)
                       : to_real(builder, operand, isa<SIToFPInst>(instruction), result);
}

}  // namespace claro::compiler
