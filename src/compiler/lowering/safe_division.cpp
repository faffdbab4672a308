#include "compiler/lowering/safe_division.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace claro::compiler {
namespace {

using llvm::Instruction;
using llvm::Value;

bool is_signed(const Instruction& division) {
  return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
}

/// Recognises what `guard` writes for a signed division; LLVM's own analysis sees through the unsigned form.
bool is_signed_guard(Value* divisor) {
  using namespace llvm::PatternMatch;
  Value* original = nullptr;
  const auto unsafe = m_SpecificICmp(llvm::CmpInst::ICMP_ULT, m_Add(m_Value(original), m_One()), m_SpecificInt(2));
  return match(divisor, m_Select(unsafe, m_One(), m_Deferred(original)));
}

bool is_safe(Instruction& division) {
  using namespace llvm::PatternMatch;
  Value* divisor = division.getOperand(1);
  if (!llvm::isGuaranteedNotToBeUndefOrPoison(divisor)) return false;
  const auto is_harmless = [&](const llvm::APInt& value) {
    return !value.isZero() && !(is_signed(division) && value.isAllOnes());
  };
  if (match(divisor, m_CheckedInt(is_harmless)) || is_signed_guard(divisor)) return true;
  const llvm::DataLayout& layout = division.getDataLayout();
  return llvm::isKnownNonZero(divisor, layout) &&
         (!is_signed(division) || !llvm::computeKnownBits(divisor, layout).Zero.isZero());
}

void guard(Instruction& division) {
  llvm::IRBuilder<> builder(&division);
  const auto constant = [&](int value) { return llvm::ConstantInt::getSigned(division.getType(), value); };
  Value* divisor = division.getOperand(1);
  if (!llvm::isGuaranteedNotToBeUndefOrPoison(divisor)) divisor = builder.CreateFreeze(divisor);
  Value* unsafe = is_signed(division) ? builder.CreateICmpULT(builder.CreateAdd(divisor, constant(1)), constant(2))
                                      : builder.CreateICmpEQ(divisor, constant(0));
  division.setOperand(1, builder.CreateSelect(unsafe, constant(1), divisor));
  if (division.getOpcode() != Instruction::SDiv) return;

  // x % -1 equals x % 1, but x / -1 is -x.
  Value* is_minus_one = builder.CreateICmpEQ(divisor, constant(-1));
  Value* negated = builder.CreateNeg(division.getOperand(0));
  division.setOperand(0, builder.CreateSelect(is_minus_one, negated, division.getOperand(0)));
}

}  // namespace

void guard_divisions(llvm::Function& function) {
  for (Instruction& instruction : llvm::instructions(function))
    if (instruction.isIntDivRem() && !is_safe(instruction)) guard(instruction);
}

}  // namespace claro::compiler
