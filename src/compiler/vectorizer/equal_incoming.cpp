#include "compiler/vectorizer/equal_incoming.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMostDepth = 4;

SmallVector<Value*> operand_of_each(ArrayRef<Value*> values, unsigned index) {
  return to_vector(map_range(values, [&](Value* each) { return cast<Instruction>(each)->getOperand(index); }));
}

bool are_alike(ArrayRef<Value*> values, unsigned depth) {
  if (all_equal(values)) return true;
  if (depth == kMostDepth || !isa<CastInst, BinaryOperator, GetElementPtrInst>(values.front())) return false;
  const auto* first = cast<Instruction>(values.front());
  const auto has_same_operation = [&](const Value* each) {
    return isa<Instruction>(each) && first->isSameOperationAs(cast<Instruction>(each));
  };
  if (!first->getType()->isIntOrPtrTy() || !all_of(values, has_same_operation)) return false;
  return all_of(seq(first->getNumOperands()),
                [&](unsigned index) { return are_alike(operand_of_each(values, index), depth + 1); });
}

/// `values` are alike. What they have in common dominates every path, and so `place`.
Value* compute_at(ArrayRef<Value*> values, BasicBlock::iterator place) {
  if (all_equal(values)) return values.front();
  Instruction* copy = cast<Instruction>(values.front())->clone();
  for (Use& operand : copy->operands()) operand = compute_at(operand_of_each(values, operand.getOperandNo()), place);
  for (const Value* each : values) copy->andIRFlags(each);
  copy->insertBefore(place);
  return copy;
}

}  // namespace

void merge_equal_incoming(Function& function) {
  for (BasicBlock& block : function) {
    for (PHINode* phi : to_vector(make_pointer_range(block.phis()))) {
      const SmallVector<Value*> incoming(phi->incoming_values());
      if (all_equal(incoming) || !are_alike(incoming, 0)) continue;
      phi->replaceAllUsesWith(compute_at(incoming, block.getFirstInsertionPt()));
      phi->eraseFromParent();
    }
  }
}

}  // namespace claro::compiler
