// Arithmetic, and operations on bits and Booleans.

#include <llvm/IR/MDBuilder.h>

#include "compiler/spirv/families.h"

namespace claro::compiler::spirv {
namespace {

using Binary = llvm::Instruction::BinaryOps;
using Intrinsic = llvm::Intrinsic::IndependentIntrinsics;

Value* binary(Operation& in, const Kind& kind, Binary operation) {
  Value* left = in.value(in.result(kind));
  return in.builder.CreateBinOp(operation, left, in.value(in.type));
}

Value* with_wrap_flags(const Operation& in, Value* result) {
  if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(result)) {
    instruction->setHasNoSignedWrap(in.has(spv::Decoration::NoSignedWrap));
    instruction->setHasNoUnsignedWrap(in.has(spv::Decoration::NoUnsignedWrap));
  }
  return result;
}

Value* fusible(const Operation& in, Value* result) {
  if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(result);
      instruction && !in.has(spv::Decoration::NoContraction))
    in.translation.fusible.push_back(instruction);
  return result;
}

Value* divide_reals(Operation& in) {
  constexpr float kUlps = 2.5F;
  Value* quotient = binary(in, kReals, Binary::FDiv);
  auto* division = llvm::dyn_cast<llvm::Instruction>(quotient);
  if (division && in.type->getScalarType()->isFloatTy() && !in.translation.settings.rounds_division)
    division->setMetadata(llvm::LLVMContext::MD_fpmath, llvm::MDBuilder(in.type->getContext()).createFPMath(kUlps));
  return quotient;
}

/// The count may have another width. As in OpenCL C, it counts modulo the width of what is shifted.
Value* shift(Operation& in, Binary operation) {
  Value* base = in.value(in.result(kIntegers));
  Value* count = in.builder.CreateZExtOrTrunc(in.value(kIntegers, in.type), in.type);
  const unsigned bits = in.type->getScalarSizeInBits();
  if (llvm::isPowerOf2_32(bits)) count = in.builder.CreateAnd(count, bits - 1);
  return in.builder.CreateBinOp(operation, base, count);
}

/// The remainder that has the sign of the divisor.
Value* modulo(Operation& in, bool is_real) {
  llvm::IRBuilder<>& builder = in.builder;
  Value* dividend = in.value(in.result(is_real ? kReals : kIntegers));
  Value* divisor = in.value(in.type);
  if (!is_real) {
    Value* rest = builder.CreateSRem(dividend, divisor);
    Value* is_off =
        builder.CreateAnd(builder.CreateIsNeg(builder.CreateXor(rest, divisor)), builder.CreateIsNotNull(rest));
    return builder.CreateSelect(is_off, builder.CreateAdd(rest, divisor), rest);
  }
  Value* rest = builder.CreateFRem(dividend, divisor);
  Value* signed_rest = builder.CreateCopySign(rest, divisor);
  return builder.CreateSelect(builder.CreateFCmpONE(rest, signed_rest), builder.CreateFAdd(rest, divisor), signed_rest);
}

Value* scale(Operation& in) {
  in.result(kVector);
  Value* vector = in.value(in.result(kReals));
  Value* factor = in.builder.CreateVectorSplat(components_in(in.type), in.value(in.type->getScalarType()));
  return fusible(in, in.builder.CreateFMul(vector, factor));
}

Value* sum_of(llvm::IRBuilder<>& builder, Value* vector, Binary operation) {
  Value* sum = builder.CreateExtractElement(vector, uint64_t{0});
  for (unsigned index = 1; index < components_in(vector->getType()); ++index)
    sum = builder.CreateBinOp(operation, sum, builder.CreateExtractElement(vector, index));
  return sum;
}

Value* dot(Operation& in) {
  constexpr unsigned kLongestInLibrary = 4;
  Value* left = in.value(kVector);
  Value* right = in.value(left->getType());
  if (left->getType()->getScalarType() != in.result(kReals)) fail("its result type does not fit it");
  if (components_in(left->getType()) <= kLongestInLibrary) return in.call("dot", {left, right});
  return sum_of(in.builder, in.builder.CreateFMul(left, right), Binary::FAdd);
}

Value* integer_dot(Operation& in, Sign left_sign, Sign right_sign, bool accumulates) {
  llvm::IRBuilder<>& builder = in.builder;
  Type* result = in.result(kInteger);
  Value* left = in.value(kIntegers);
  Value* right = in.value(left->getType());
  const auto widen = [&](Value* factor, Sign sign) {
    if (factor->getType()->isIntegerTy(32))
      factor = builder.CreateBitCast(factor, llvm::FixedVectorType::get(builder.getInt8Ty(), 4));
    if (!factor->getType()->isVectorTy()) fail("its factors should be vectors, or four bytes in 32 bits");
    return builder.CreateIntCast(factor, factor->getType()->getWithNewType(result), sign == Sign::with);
  };
  left = widen(left, left_sign);
  Value* sum = sum_of(builder, builder.CreateMul(left, widen(right, right_sign)), Binary::Add);
  if (!accumulates) return sum;
  return builder.CreateBinaryIntrinsic(left_sign == Sign::with ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, sum,
                                       in.value(result));
}

/// Those whose result is the low half and what goes beyond it.
Value* two_halves(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  Value* left = in.value(kIntegers);
  Type* type = left->getType();
  Value* right = in.value(type);
  Value *low = nullptr, *high = nullptr;
  if (in.opcode == Op::OpIAddCarry) {
    low = builder.CreateAdd(left, right);
    high = builder.CreateZExt(builder.CreateICmpULT(low, left), type);
  } else if (in.opcode == Op::OpISubBorrow) {
    low = builder.CreateSub(left, right);
    high = builder.CreateZExt(builder.CreateICmpULT(left, right), type);
  } else {
    const Sign sign = in.opcode == Op::OpSMulExtended ? Sign::with : Sign::none;
    low = builder.CreateMul(left, right);
    high = in.call("mul_hi", {{left, sign}, {right, sign}});
  }
  Value* pair = llvm::PoisonValue::get(llvm::StructType::get(type, type));
  return builder.CreateInsertValue(builder.CreateInsertValue(pair, low, 0), high, 1);
}

Value* bit_field(Operation& in, const char* builtin, unsigned operands) {
  llvm::SmallVector<Argument, 4> arguments;
  while (arguments.size() < operands) arguments.emplace_back(in.value(in.result(kIntegers)));
  arguments.emplace_back(in.integer(32));
  arguments.emplace_back(in.integer(32));
  return in.call(builtin, arguments);
}

Value* count_bits(Operation& in) {
  Value* count = in.builder.CreateUnaryIntrinsic(Intrinsic::ctpop, in.value(kIntegers, in.result(kIntegers)));
  return in.builder.CreateZExtOrTrunc(count, in.type);
}

Value* fold_booleans(Operation& in, Binary operation) {
  // Clang leaves the integers of OpenCL C's `any` and `all` here, whose signs count. A Boolean is its own sign.
  Value* booleans = in.builder.CreateIsNeg(in.value(kIntegers));
  return booleans->getType()->isVectorTy() ? sum_of(in.builder, booleans, operation) : booleans;
}

}  // namespace

Outcome read_arithmetic(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  // clang-format off
  switch (in.opcode) {
    case Op::OpSNegate: return with_wrap_flags(in, builder.CreateNeg(in.value(in.result(kIntegers))));
    case Op::OpIAdd: return with_wrap_flags(in, binary(in, kIntegers, Binary::Add));
    case Op::OpISub: return with_wrap_flags(in, binary(in, kIntegers, Binary::Sub));
    case Op::OpIMul: return with_wrap_flags(in, binary(in, kIntegers, Binary::Mul));
    case Op::OpUDiv: return binary(in, kIntegers, Binary::UDiv);
    case Op::OpSDiv: return binary(in, kIntegers, Binary::SDiv);
    case Op::OpUMod: return binary(in, kIntegers, Binary::URem);
    case Op::OpSRem: return binary(in, kIntegers, Binary::SRem);
    case Op::OpSMod: return modulo(in, /*is_real=*/false);
    case Op::OpIAddCarry:
    case Op::OpISubBorrow:
    case Op::OpUMulExtended:
    case Op::OpSMulExtended: return two_halves(in);

    case Op::OpFNegate: return builder.CreateFNeg(in.value(in.result(kReals)));
    case Op::OpFAdd: return fusible(in, binary(in, kReals, Binary::FAdd));
    case Op::OpFSub: return fusible(in, binary(in, kReals, Binary::FSub));
    case Op::OpFMul: return fusible(in, binary(in, kReals, Binary::FMul));
    case Op::OpFDiv: return divide_reals(in);
    case Op::OpFRem: return binary(in, kReals, Binary::FRem);
    case Op::OpFMod: return modulo(in, /*is_real=*/true);
    case Op::OpVectorTimesScalar: return scale(in);

    case Op::OpDot: return dot(in);
    case Op::OpSDot: return integer_dot(in, Sign::with, Sign::with, /*accumulates=*/false);
    case Op::OpUDot: return integer_dot(in, Sign::none, Sign::none, /*accumulates=*/false);
    case Op::OpSUDot: return integer_dot(in, Sign::with, Sign::none, /*accumulates=*/false);
    case Op::OpSDotAccSat: return integer_dot(in, Sign::with, Sign::with, /*accumulates=*/true);
    case Op::OpUDotAccSat: return integer_dot(in, Sign::none, Sign::none, /*accumulates=*/true);
    case Op::OpSUDotAccSat: return integer_dot(in, Sign::with, Sign::none, /*accumulates=*/true);

    case Op::OpShiftLeftLogical: return with_wrap_flags(in, shift(in, Binary::Shl));
    case Op::OpShiftRightLogical: return shift(in, Binary::LShr);
    case Op::OpShiftRightArithmetic: return shift(in, Binary::AShr);
    case Op::OpBitwiseOr: return binary(in, kIntegers, Binary::Or);
    case Op::OpBitwiseXor: return binary(in, kIntegers, Binary::Xor);
    case Op::OpBitwiseAnd: return binary(in, kIntegers, Binary::And);
    case Op::OpNot: return builder.CreateNot(in.value(in.result(kIntegers)));
    case Op::OpBitFieldInsert: return bit_field(in, "bitfield_insert", 2);
    case Op::OpBitFieldSExtract: return bit_field(in, "bitfield_extract_signed", 1);
    case Op::OpBitFieldUExtract: return bit_field(in, "bitfield_extract_unsigned", 1);
    case Op::OpBitReverse: return builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, in.value(in.result(kIntegers)));
    case Op::OpBitCount: return count_bits(in);

    case Op::OpLogicalOr: return binary(in, kBooleans, Binary::Or);
    case Op::OpLogicalAnd: return binary(in, kBooleans, Binary::And);
    case Op::OpLogicalNotEqual: return binary(in, kBooleans, Binary::Xor);
    case Op::OpLogicalEqual: return builder.CreateNot(binary(in, kBooleans, Binary::Xor));
    case Op::OpLogicalNot: return builder.CreateNot(in.value(in.result(kBooleans)));
    case Op::OpAny: return fold_booleans(in, Binary::Or);
    case Op::OpAll: return fold_booleans(in, Binary::And);
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace claro::compiler::spirv
