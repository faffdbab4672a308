#include "compiler/cpu/x86/open_results.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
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

bool is_extreme(Value* value, Value*& a, Value*& b) {
  return match(value, m_Intrinsic<Intrinsic::minnum>(m_Value(a), m_Value(b))) ||
         match(value, m_Intrinsic<Intrinsic::maxnum>(m_Value(a), m_Value(b)));
}

/// Unlike LLVM's analysis, it follows a running maximum around its loop. `path` has the values that are being asked
/// about, which may be assumed to pass.
bool is_never_nan(Value* value, SmallVector<Value*> path = {}) {
  constexpr size_t kDeepest = 8, kMostInputs = 3;
  if (match(value, m_NonNaN()) || isa<SIToFPInst, UIToFPInst>(value) || is_contained(path, value)) return true;
  if (path.size() == kDeepest) return false;
  path.push_back(value);
  const auto passes = [&](Value* input) { return is_never_nan(input, path); };
  Value *a = nullptr, *b = nullptr;
  if (is_extreme(value, a, b)) return passes(a) || passes(b);
  if (match(value, m_Select(m_Value(), m_Value(a), m_Value(b)))) return passes(a) && passes(b);
  auto* phi = dyn_cast<PHINode>(value);
  return phi && phi->getNumIncomingValues() <= kMostInputs && all_of(phi->incoming_values(), passes);
}

/// A minimum or maximum. The processor's instruction gives its second operand if either is a NaN, so it does the whole
/// job where that one is a number.
struct Extreme {
  IntrinsicInst* call;
  unsigned second;
  bool is_second_a_number;
};

/// The instructions that LLVM would choose, but with their operands in a fixed order.
Value* pick(const Extreme& extreme) {
  IRBuilder<> builder(extreme.call);
  Value *first = extreme.call->getArgOperand(1 - extreme.second), *second = extreme.call->getArgOperand(extreme.second);
  const auto is_better = extreme.call->getIntrinsicID() == Intrinsic::minnum ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT;
  Value* better = builder.CreateSelect(builder.CreateFCmp(is_better, first, second), first, second);
  return extreme.is_second_a_number ? better
                                    : builder.CreateSelect(builder.CreateFCmpUNO(second, second), first, better);
}

void replace(Instruction& old, Value* with) {
  old.replaceAllUsesWith(with);
  old.eraseFromParent();
}

}  // namespace

void define_open_results(Function& function) {
  SmallVector<Extreme> extremes;
  for (Instruction& instruction : instructions(function)) {
    Value *a = nullptr, *b = nullptr;
    if (!is_extreme(&instruction, a, b) || match(b, m_NonZeroFP())) continue;
    const bool is_b_a_number = is_never_nan(b), swaps = !is_b_a_number && is_never_nan(a);
    extremes.push_back({cast<IntrinsicInst>(&instruction), swaps ? 0U : 1U, is_b_a_number || swaps});
  }
  for (const Extreme& extreme : extremes) replace(*extreme.call, pick(extreme));
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!isa<FPToSIInst, FPToUIInst>(instruction)) continue;
    IRBuilder<> builder(&instruction);
    replace(instruction, convert(builder, instruction));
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
    replace(select, select.getOperand(1));
  }
}

}  // namespace claro::compiler
