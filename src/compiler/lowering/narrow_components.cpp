#include "compiler/lowering/narrow_components.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace claro::compiler {
namespace {

using namespace llvm;

class Narrowing {
 public:
  explicit Narrowing(LoadInst& whole)
      : whole_(whole),
        type_(cast<FixedVectorType>(whole.getType())),
        user_(*cast<Instruction>(whole.user_back())),
        alignment_(commonAlignment(whole.getAlign(), type_->getScalarSizeInBits() / 8)),
        builder_(&whole) {}

  void narrow_store() {
    auto* store = dyn_cast_or_null<StoreInst>(user_.getNextNode());
    if (store && user_.hasOneUse() && store->getValueOperand() == &user_ && user_.getType() == type_ &&
        store->getPointerOperand() == whole_.getPointerOperand() && isa<InsertElementInst, ShuffleVectorInst>(user_) &&
        std::none_of(whole_.getIterator(), user_.getIterator(),
                     [&](const Instruction& each) { return &each != &whole_ && each.mayWriteToMemory(); }))
      store_changes(*store);
  }

  void narrow_load() {
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&user_))
      load_only(shuffle->getShuffleMask());
    else if (isa<ExtractElementInst>(user_) && isa<ConstantInt>(user_.getOperand(1)))
      load_only(static_cast<int>(cast<ConstantInt>(user_.getOperand(1))->getZExtValue()));
  }

 private:
  Value* address(Value* component) {
    return builder_.CreateGEP(type_, whole_.getPointerOperand(), {builder_.getInt32(0), component});
  }

  void load_only(ArrayRef<int> used) {
    Value* parts = PoisonValue::get(type_);
    for (int i = 0; std::cmp_less(i, type_->getNumElements()); ++i) {
      if (!is_contained(used, i)) continue;
      Value* part = builder_.CreateAlignedLoad(type_->getElementType(), address(builder_.getInt32(i)), alignment_,
                                               whole_.isVolatile());
      parts = builder_.CreateInsertElement(parts, part, i);
    }
    whole_.replaceAllUsesWith(parts);
    whole_.eraseFromParent();
  }

  void store_changes(StoreInst& store) {
    builder_.SetInsertPoint(&store);
    const auto write = [&](Value* part, Value* component) {
      builder_.CreateAlignedStore(part, address(component), alignment_, store.isVolatile());
    };
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&user_)) {
      // What is not taken from the second operand must stay where it is.
      const int length = static_cast<int>(type_->getNumElements());
      const ArrayRef<int> picks = shuffle->getShuffleMask();
      for (int i = 0; i < length; ++i)
        if (picks[i] < length && picks[i] != i) return;
      for (int i = 0; i < length; ++i)
        if (picks[i] != i)
          write(builder_.CreateExtractElement(user_.getOperand(1), picks[i] - length), builder_.getInt32(i));
    } else {
      // An index out of range must not reach other memory.
      Value* index = user_.getOperand(2);
      write(user_.getOperand(1), builder_.CreateAnd(index, PowerOf2Ceil(type_->getNumElements()) - 1));
    }
    store.eraseFromParent();
    user_.eraseFromParent();
    whole_.eraseFromParent();
  }

  LoadInst& whole_;
  FixedVectorType* type_;
  Instruction& user_;
  Align alignment_;
  IRBuilder<> builder_;
};

void for_each_vector_load(Function& function, void (Narrowing::*narrow)()) {
  SmallVector<LoadInst*> loads;
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && load->getType()->isVectorTy() && !isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand())))
      loads.push_back(load);
  }
  for (LoadInst* load : loads)
    if (load->hasOneUse() && load->use_begin()->getOperandNo() == 0 &&
        cast<Instruction>(load->user_back())->getParent() == load->getParent())
      (Narrowing(*load).*narrow)();
}

}  // namespace

void narrow_component_stores(Function& function) { for_each_vector_load(function, &Narrowing::narrow_store); }

void narrow_component_loads(Function& function) { for_each_vector_load(function, &Narrowing::narrow_load); }

}  // namespace claro::compiler
