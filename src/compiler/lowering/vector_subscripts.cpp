#include "compiler/lowering/vector_subscripts.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/lowering/marks.h"

namespace claro::compiler {
namespace {

using namespace llvm;

bool is_subscript(const Instruction& instruction) { return isa<ExtractElementInst, InsertElementInst>(instruction); }

Value* index_of(const Instruction& subscript) { return subscript.getOperand(subscript.getNumOperands() - 1); }

/// `v.hi.y` of a 3-vector is none.
bool is_doubtful_subscript(const Instruction& instruction) {
  if (!is_subscript(instruction)) return false;
  const auto* type = cast<FixedVectorType>(instruction.getOperand(0)->getType());
  const auto* known = dyn_cast<ConstantInt>(index_of(instruction));
  return type->getScalarSizeInBits() >= 8 && (!known || known->uge(PowerOf2Ceil(type->getNumElements())));
}

/// The load that gives `subscript` its vector and nothing else. A 3-vector is loaded with its padding.
LoadInst* load_for(const Instruction& subscript) {
  Value* vector = subscript.getOperand(0);
  auto* shortened = dyn_cast<ShuffleVectorInst>(vector);
  if (shortened && shortened->hasOneUse() && shortened->isIdentityWithExtract() && shortened->getMaskValue(0) == 0)
    vector = shortened->getOperand(0);
  return vector->hasOneUse() ? dyn_cast<LoadInst>(vector) : nullptr;
}

/// Whether `load` would give the same at `later`. An index may change a variable of its own, as in `v[i++]`.
bool holds_until(const LoadInst& load, const Instruction& later) {
  const auto may_change_it = [&](const Instruction& each) {
    const auto* store = dyn_cast<StoreInst>(&each);
    const auto* variable = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
    const auto* call = dyn_cast<CallInst>(&each);
    return each.mayWriteToMemory() && !(call && call->onlyAccessesInaccessibleMemory()) &&
           !(variable && variable->getAllocatedType()->isIntegerTy());
  };
  return load.getParent() == later.getParent() &&
         std::none_of(std::next(load.getIterator()), later.getIterator(), may_change_it);
}

/// The store that puts the result of `subscript` where `load` found the vector.
StoreInst* store_back(Instruction& subscript, const LoadInst& load) {
  auto* store = dyn_cast<StoreInst>(subscript.getNextNode());
  const bool is_same_place = store && store->getPointerOperand() == load.getPointerOperand();
  return is_same_place && subscript.hasOneUse() && store->getValueOperand() == &subscript ? store : nullptr;
}

/// It has the name of the variable that `origin` reads, if any.
AllocaInst* copy_to_variable(IRBuilder<>& builder, Value* vector, const LoadInst* origin) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst* copy = IRBuilder<>(&entry, entry.begin()).CreateAlloca(vector->getType());
  if (const auto* named = origin ? dyn_cast<AllocaInst>(getUnderlyingObject(origin->getPointerOperand())) : nullptr)
    copy->setMetadata(mark::kName, named->getMetadata(mark::kName));
  builder.CreateStore(vector, copy);
  return copy;
}

void move_to_memory(Instruction& subscript) {
  IRBuilder<> builder(&subscript);
  Value *vector = subscript.getOperand(0), *index = index_of(subscript);
  Type* type = vector->getType();
  const bool writes = isa<InsertElementInst>(subscript);
  LoadInst* load = load_for(subscript);
  StoreInst* store = load && writes ? store_back(subscript, *load) : nullptr;
  const bool is_in_place = load && holds_until(*load, subscript) && (store || !writes);

  Value* start = is_in_place ? load->getPointerOperand() : copy_to_variable(builder, vector, load);
  Value* address = builder.CreateGEP(type, start, {builder.getInt32(0), index});
  const Align alignment = commonAlignment(is_in_place ? load->getAlign() : cast<AllocaInst>(start)->getAlign(),
                                          type->getScalarSizeInBits() / 8);
  const bool is_volatile = is_in_place && load->isVolatile();
  if (writes) builder.CreateAlignedStore(subscript.getOperand(1), address, alignment, is_volatile);

  if (is_in_place && writes)
    store->eraseFromParent();
  else
    subscript.replaceAllUsesWith(
        builder.CreateAlignedLoad(subscript.getType(), writes ? start : address, alignment, is_volatile));
  subscript.eraseFromParent();
  if (!is_in_place) return;
  if (vector != load) cast<Instruction>(vector)->eraseFromParent();
  load->eraseFromParent();
}

}  // namespace

void widen_vector_subscripts(Function& function) {
  for (Instruction& subscript : make_filter_range(instructions(function), is_subscript)) {
    IRBuilder<> builder(&subscript);
    if (Value* index = index_of(subscript); index->getType()->getIntegerBitWidth() < 32)
      subscript.setOperand(subscript.getNumOperands() - 1, builder.CreateZExt(index, builder.getInt32Ty()));
  }
}

void subscript_vectors_in_memory(Function& function) {
  for (Instruction* subscript :
       to_vector(make_pointer_range(make_filter_range(instructions(function), is_doubtful_subscript))))
    move_to_memory(*subscript);
}

}  // namespace claro::compiler
