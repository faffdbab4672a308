#include "compiler/nvptx/conversions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/common/by_lane.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// `high`, whose low two bytes are zero, with the `bits` of `integer` there. A byte of a word takes one instruction.
Value* with_low_bits(IRBuilder<>& builder, uint32_t high, Value* integer, unsigned bits) {
  using namespace PatternMatch;
  Value* word = integer;
  uint64_t shift = 0, lane = 0;
  if (Value* source = nullptr;
      bits == 8 && match(integer, m_CombineOr(m_And(m_Value(source), m_SpecificInt(0xff)), m_Trunc(m_Value(source)))))
    word = source;
  if (Value* whole = nullptr; match(word, m_LShr(m_Value(whole), m_ConstantInt(shift)))) {
    word = whole;
  } else if (match(word, m_ExtractElt(m_Value(whole), m_ConstantInt(lane))) &&
             whole->getType() == FixedVectorType::get(builder.getInt8Ty(), 4)) {
    word = builder.CreateBitCast(whole, builder.getInt32Ty());
    shift = 8 * lane;
  }
  if (bits != 8 || shift % 8 != 0 || shift > 24 || !word->getType()->isIntegerTy(32))
    return builder.CreateOr(builder.CreateZExtOrTrunc(integer, builder.getInt32Ty()), high);
  return builder.CreateIntrinsic(Intrinsic::nvvm_prmt,
                                 {builder.getInt32(high), word, builder.getInt32(0x3214 + shift / 8)});
}

Value* to_integer(IRBuilder<>& builder, Value* real, Type* type, bool is_signed) {
  using namespace Intrinsic;
  constexpr ID kByWidth[2][2][2] = {{{nvvm_f2ui_rz, nvvm_f2i_rz}, {nvvm_f2ull_rz, nvvm_f2ll_rz}},
                                    {{nvvm_d2ui_rz, nvvm_d2i_rz}, {nvvm_d2ull_rz, nvvm_d2ll_rz}}};
  if (real->getType()->isHalfTy()) real = builder.CreateFPExt(real, builder.getFloatTy());
  const unsigned bits = type->getIntegerBitWidth();
  const ID form = kByWidth[real->getType()->isDoubleTy()][bits > 32][is_signed || bits < 32];
  return builder.CreateTrunc(builder.CreateIntrinsic(form, {real}), type);
}

}  // namespace

void define_conversions(Function& function) {
  for (Instruction& conversion : make_early_inc_range(instructions(function))) {
    if (!isa<FPToSIInst, FPToUIInst>(conversion)) continue;
    IRBuilder<> builder(&conversion);
    const auto convert = [&](ArrayRef<Value*> real) {
      return to_integer(builder, real.front(), conversion.getType()->getScalarType(), isa<FPToSIInst>(conversion));
    };
    conversion.replaceAllUsesWith(by_lane(builder, conversion.getType(), conversion.getOperand(0), convert));
    conversion.eraseFromParent();
  }
}

void convert_short_integers(Function& function) {
  using namespace PatternMatch;
  constexpr float kShifter = 0x1p23f;
  for (Instruction& conversion : make_early_inc_range(instructions(function))) {
    if (!isa<UIToFPInst>(conversion) || !conversion.getType()->isFloatTy()) continue;
    Value* integer = conversion.getOperand(0);
    const unsigned bits = computeKnownBits(integer, function.getDataLayout()).countMaxActiveBits();
    if (bits < 8 || bits > 16) continue;
    IRBuilder<> builder(&conversion);
    Value* shifted = with_low_bits(builder, bit_cast<uint32_t>(kShifter), integer, bits);
    Type* type = conversion.getType();
    shifted = builder.CreateBitCast(shifted, type);
    // A product with a constant takes the subtraction along, and still rounds only once.
    for (User* user : conversion.users()) {
      const APFloat* factor = nullptr;
      if (!match(user, m_FMul(m_Value(), m_APFloat(factor)))) continue;
      const APFloat offset = *factor * APFloat(-kShifter);
      if (factor->isNormal() && offset.isNormal() && offset.isNegative())
        user->replaceAllUsesWith(
            builder.CreateFMA(shifted, ConstantFP::get(type, *factor), ConstantFP::get(type, offset)));
    }
    conversion.replaceAllUsesWith(builder.CreateFSub(shifted, ConstantFP::get(type, kShifter)));
    conversion.eraseFromParent();
  }
}

}  // namespace claro::compiler::nvptx
