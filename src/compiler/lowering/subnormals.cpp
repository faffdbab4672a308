#include "compiler/lowering/subnormals.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

// Program binaries hold these.
constexpr StringLiteral kRecord = "claro-subnormals", kKept = "kept", kFlushed = "flushed";

constexpr StringLiteral kKernelFlushes = "claro.flushes";

bool allows_flushing(const Function& function) {
  return function.getFnAttribute(kRecord).getValueAsString() == kFlushed;
}

bool has_real_numbers(const Function& function) {
  const auto is_real = [](const Value* value) { return value->getType()->isFPOrFPVectorTy(); };
  return any_of(instructions(function),
                [&](const Instruction& each) { return is_real(&each) || any_of(each.operand_values(), is_real); });
}

/// The instruction for it flushes its operands and its result.
bool is_arithmetic(const Value* value) {
  const auto* operation = dyn_cast<BinaryOperator>(value);
  return operation ? operation->getType()->isFPOrFPVectorTy() : match(value, m_Intrinsic<Intrinsic::fma>());
}

}  // namespace

void record_subnormals(Module& program, Subnormals wanted) {
  for (Function& function : program)
    if (!function.isDeclaration() && !function.hasFnAttribute(kRecord))
      function.addFnAttr(kRecord, wanted == Subnormals::flushed ? kFlushed : kKept);
}

void decide_on_subnormals(Module& module) {
  const auto agrees = [](const Function& each) { return allows_flushing(each) || !has_real_numbers(each); };
  if (any_of(module, allows_flushing) && all_of(module, agrees)) module.getOrInsertNamedMetadata(kKernelFlushes);
}

Subnormals subnormals_of(const Module& module) {
  return module.getNamedMetadata(kKernelFlushes) ? Subnormals::flushed : Subnormals::kept;
}

void declare_flushing(Function& function, FlushedTypes types) {
  if (subnormals_of(*function.getParent()) == Subnormals::kept) return;
  function.addFnAttr("denormal-fp-math-f32", DenormalMode::getPreserveSign().str());
  // This one covers half too, which is never flushed, so LLVM must assume neither.
  if (types == FlushedTypes::float_and_double) function.addFnAttr("denormal-fp-math", DenormalMode::getDynamic().str());
}

void flush_results(Function& function, FlushedTypes types) {
  if (subnormals_of(*function.getParent()) == Subnormals::kept) return;
  // A phi is left alone, so that a sum over a loop keeps the shape that later passes look for.
  const auto leaves = [](const Use& use) {
    return !is_arithmetic(use.getUser()) && !isa<FCmpInst, PHINode>(use.getUser());
  };
  for (Instruction& result : make_early_inc_range(instructions(function))) {
    const Type* type = result.getType()->getScalarType();
    const bool is_flushed = type->isFloatTy() || (type->isDoubleTy() && types == FlushedTypes::float_and_double);
    if (!is_flushed || !is_arithmetic(&result) || none_of(result.uses(), leaves)) continue;
    Value* flushed = IRBuilder<>(result.getNextNode()).CreateUnaryIntrinsic(Intrinsic::canonicalize, &result);
    result.replaceUsesWithIf(flushed, [&](const Use& use) { return use.getUser() != flushed && leaves(use); });
  }
}

void drop_needless_flushes(Function& function) {
  if (subnormals_of(*function.getParent()) == Subnormals::kept) return;
  for (Instruction& flush : make_early_inc_range(instructions(function))) {
    Value* result = nullptr;
    if (!match(&flush, m_FCanonicalize(m_Value(result))) || !is_arithmetic(result)) continue;
    flush.replaceAllUsesWith(result);
    flush.eraseFromParent();
  }
}

}  // namespace claro::compiler
