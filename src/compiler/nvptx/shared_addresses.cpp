#include "compiler/nvptx/shared_addresses.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/nvptx/address_spaces.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// So that neither part of an offset overflows where the whole is within local memory.
constexpr unsigned kConstantBits = 24;

struct Access {
  Instruction* instruction;
  int64_t constant;
};
/// By their variable and the rest of their offset.
using AccessesByBase = MapVector<std::pair<Value*, const SCEV*>, SmallVector<Access>>;

void add_by_base(Instruction& access, ScalarEvolution& evolution, AccessesByBase& by_base) {
  Value* pointer = getLoadStorePointerOperand(&access);
  if (!pointer || pointer->getType()->getPointerAddressSpace() != kShared) return;
  const SCEV* address = evolution.getSCEV(pointer);
  const auto* base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(address));
  if (!base || !isa<GlobalVariable>(base->getValue())) return;
  const SCEV* offset =
      evolution.getTruncateOrNoop(evolution.removePointerBase(address), Type::getInt32Ty(access.getContext()));
  // Strength reduction sees to what steps with a loop.
  if (isa<SCEVConstant>(offset) || evolution.containsAddRecurrence(offset)) return;
  const auto* constant = isa<SCEVAddExpr>(offset) ? dyn_cast<SCEVConstant>(offset->operands().front()) : nullptr;
  if (constant && !constant->getAPInt().isSignedIntN(kConstantBits)) return;
  by_base[{base->getValue(), constant ? evolution.getMinusSCEV(offset, constant) : offset}].push_back(
      {&access, constant ? constant->getAPInt().getSExtValue() : 0});
}

}  // namespace

void share_local_addresses(Function& function, FunctionAnalysisManager& analyses) {
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const DominatorTree& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  AccessesByBase by_base;
  for (BasicBlock& block : function)
    if (dominators.isReachableFromEntry(&block))
      for (Instruction& instruction : block) add_by_base(instruction, evolution, by_base);

  SCEVExpander expander(evolution, "local", /*PreserveLCSSA=*/false);
  for (const auto& [key, accesses] : by_base) {
    const auto [variable, rest] = key;
    if (all_of(accesses, [&](const Access& each) { return each.constant == accesses.front().constant; })) continue;
    Instruction* first = accesses.front().instruction;
    for (const Access& each : accesses) first = dominators.findNearestCommonDominator(first, each.instruction);
    if (!expander.isSafeToExpandAt(rest, first)) continue;
    IRBuilder<> builder(first);
    Value* offset = expander.expandCodeFor(rest, rest->getType(), first);
    Value* base = builder.CreatePtrAdd(variable, builder.CreateSExt(offset, builder.getInt64Ty()));
    for (const auto& [instruction, constant] : accesses) {
      builder.SetInsertPoint(instruction);
      instruction->setOperand(isa<StoreInst>(instruction) ? 1 : 0,
                              builder.CreatePtrAdd(base, builder.getInt64(constant)));
    }
  }
}

}  // namespace claro::compiler::nvptx
