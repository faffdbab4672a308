#include "compiler/vectorizer/arithmetic.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace claro::compiler {
namespace {

using namespace llvm;

bool is_signed(Instruction::BinaryOps opcode) { return opcode == Instruction::SDiv || opcode == Instruction::SRem; }

// The rounded quotient of two integers cannot reach the next integer while the dividend is below 2^(precision - 1).
// A common divisor needs one division: its reciprocal is raised by more than rounding takes away, and by less than one
// part in the largest dividend.
Value* divide_as_reals(Instruction::BinaryOps opcode, Value* dividend, Value* divisor, WideBuilder& builder) {
  Type* type = dividend->getType();
  Type* real = builder.widen(type->getScalarSizeInBits() <= 16 ? builder.getFloatTy() : builder.getDoubleTy());
  const auto to_real = is_signed(opcode) ? Instruction::SIToFP : Instruction::UIToFP;
  Value* numerator = builder.CreateCast(to_real, dividend, real);
  Value* ratio = nullptr;
  if (Value* common = getSplatValue(divisor)) {
    Type* scalar = real->getScalarType();
    Value* just_above_one = ConstantFP::get(scalar, 1 + (scalar->isFloatTy() ? 0x1p-20 : 0x1p-40));
    Value* reciprocal = builder.CreateFDiv(just_above_one, builder.CreateCast(to_real, common, scalar));
    ratio = builder.CreateFMul(numerator, builder.splat(reciprocal));
  } else {
    ratio = builder.CreateFDiv(numerator, builder.CreateCast(to_real, divisor, real));
  }
  Value* quotient = builder.CreateCast(is_signed(opcode) ? Instruction::FPToSI : Instruction::FPToUI, ratio, type);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

Intrinsic::ID reduction_for(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
      return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And:
      return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or:
      return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor:
      return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Max:
      return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::Min:
      return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::UMax:
      return Intrinsic::vector_reduce_umax;
    case AtomicRMWInst::UMin:
      return Intrinsic::vector_reduce_umin;
    default:
      return Intrinsic::not_intrinsic;
  }
}

/// Lane i gets the sum of the lanes before it.
Value* exclusive_sum(Value* values, WideBuilder& builder) {
  const unsigned width = builder.width();
  Value* sums = values;
  for (unsigned distance = 1; distance < width; distance *= 2) {
    SmallVector<int, 64> shifted;
    for (unsigned lane = 0; lane < width; ++lane) shifted.push_back(static_cast<int>(width + lane - distance));
    sums = builder.CreateAdd(sums, builder.CreateShuffleVector(Constant::getNullValue(sums->getType()), sums, shifted));
  }
  return builder.CreateSub(sums, values);
}

}  // namespace

Value* widen_division(Instruction::BinaryOps opcode, Value* dividend, Value* divisor, WideBuilder& builder) {
  const auto* constant = dyn_cast<Constant>(divisor);
  const auto* factor = constant ? dyn_cast_or_null<ConstantInt>(constant->getSplatValue()) : nullptr;
  if (factor && !factor->isZero() && !factor->isMinusOne()) return builder.CreateBinOp(opcode, dividend, divisor);
  Type* type = dividend->getType();
  if (type->getScalarSizeInBits() <= 32) return divide_as_reals(opcode, dividend, divisor, builder);

  // Wide operands are mostly ids and sizes, which fit in 31 bits.
  Value* large = builder.CreateICmpUGT(builder.CreateOr(dividend, divisor), ConstantInt::get(type, INT32_MAX));
  const auto narrow = [&] {
    Type* words = builder.widen(builder.getInt32Ty());
    const auto operation =
        opcode == Instruction::SDiv || opcode == Instruction::UDiv ? Instruction::SDiv : Instruction::SRem;
    Value* numerator = builder.CreateTrunc(dividend, words);
    Value* common = getSplatValue(divisor);
    Value* denominator =
        common ? builder.splat(builder.CreateTrunc(common, builder.getInt32Ty())) : builder.CreateTrunc(divisor, words);
    return Wide{builder.CreateZExt(divide_as_reals(operation, numerator, denominator, builder), type)};
  };
  const auto each_lane = [&] {
    return builder.loop_over_lanes({dividend, divisor}, type->getScalarType(), [&](ArrayRef<Value*> lane) {
      return builder.CreateBinOp(opcode, lane[0], lane[1]);
    });
  };
  Value* any_large = builder.any(builder.CreateAnd(builder.mask(), builder.CreateFreeze(large)));
  return builder.branch(builder.CreateNot(any_large), narrow, each_lane).front();
}

Value* widen_bounds_check(ICmpInst& comparison, ValueForms& forms, WideBuilder& builder) {
  Value *id = comparison.getOperand(0), *bound = comparison.getOperand(1);
  auto predicate = comparison.getPredicate();
  if (forms.shape(id).is_uniform()) {
    std::swap(id, bound);
    predicate = ICmpInst::getSwappedPredicate(predicate);
  }
  const Shape shape = forms.shape(id);
  if (!id->getType()->isIntegerTy(64) || shape.stride != 1 || !is_confined(shape, builder.width(), 64) ||
      !forms.shape(bound).is_uniform() || !(ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate)))
    return nullptr;
  Value *first = forms.base(id), *limit = forms.base(bound);
  Value* room = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateSub(limit, first),
                                              builder.getInt64(builder.width()));
  Value* starts_below =
      builder.CreateICmp(comparison.isSigned() ? ICmpInst::ICMP_SLT : ICmpInst::ICMP_ULT, first, limit);
  Value* count =
      builder.CreateSelect(starts_below, builder.CreateTrunc(room, builder.getInt32Ty()), builder.getInt32(0));
  return builder.CreateICmp(ICmpInst::isLT(predicate) ? ICmpInst::ICMP_SLT : ICmpInst::ICMP_SGE,
                            builder.series(builder.getInt32(0), 1), builder.splat(count));
}

std::optional<Wide> combine_atomics(AtomicRMWInst& atomic, ValueForms& forms, WideBuilder& builder) {
  const Intrinsic::ID reduction = reduction_for(atomic.getOperation());
  if (!forms.shape(atomic.getPointerOperand()).is_uniform() || reduction == Intrinsic::not_intrinsic ||
      (!atomic.use_empty() && reduction != Intrinsic::vector_reduce_add))
    return std::nullopt;
  Value* identity = builder.splat(getReductionIdentity(reduction, atomic.getType(), {}));
  Value* operands = builder.CreateSelect(builder.mask(), forms.vector(atomic.getValOperand()), identity);
  Value* old = builder.CreateAtomicRMW(atomic.getOperation(), forms.base(atomic.getPointerOperand()),
                                       builder.CreateUnaryIntrinsic(reduction, operands), atomic.getAlign(),
                                       atomic.getOrdering(), atomic.getSyncScopeID());
  if (atomic.use_empty()) return Wide();
  const auto apply = atomic.getOperation() == AtomicRMWInst::Add ? Instruction::Add : Instruction::Sub;
  Value* earlier = exclusive_sum(operands, builder);
  return Wide{builder.CreateBinOp(apply, builder.splat(old), earlier)};
}

}  // namespace claro::compiler
