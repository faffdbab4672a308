#include "compiler/nvptx/arguments_in_place.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// False if anything but `copy` may write through `pointer`.
bool add_loads(Value& pointer, const MemCpyInst& copy, SmallVectorImpl<LoadInst*>& loads) {
  return all_of(pointer.users(), [&](User* user) {
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return add_loads(*user, copy, loads);
    if (auto* load = dyn_cast<LoadInst>(user); load && load->isSimple()) return loads.push_back(load), true;
    return user == &copy || isa<LifetimeIntrinsic>(user);
  });
}

/// The same place in `source` as `pointer` has in its variable.
Value* rebase(Value* pointer, Value* source, IRBuilder<>& builder) {
  if (auto* cast = dyn_cast<AddrSpaceCastInst>(pointer)) return rebase(cast->getPointerOperand(), source, builder);
  auto* step = dyn_cast<GetElementPtrInst>(pointer);
  if (!step) return source;
  return builder.CreateGEP(step->getSourceElementType(), rebase(step->getPointerOperand(), source, builder),
                           SmallVector<Value*>(step->indices()));
}

/// Returns whether `copy` is no longer needed.
bool read_in_place(MemCpyInst& copy) {
  const DataLayout& layout = copy.getDataLayout();
  int64_t offset = 0;
  auto* parameter = dyn_cast<Argument>(GetPointerBaseWithConstantOffset(copy.getRawSource(), offset, layout));
  auto* variable = dyn_cast<AllocaInst>(copy.getDest());
  SmallVector<LoadInst*> loads;
  if (!parameter || !parameter->hasByValAttr() || !variable || copy.isVolatile() ||
      copy.getLengthInBytes().value_or(APInt()).getZExtValue() != variable->getAllocationSize(layout) ||
      !add_loads(*variable, copy, loads))
    return false;
  const Align alignment = commonAlignment(parameter->getParamAlign().valueOrOne(), offset);
  for (LoadInst* load : loads) {
    IRBuilder<> builder(load);
    Value* source = builder.CreatePtrAdd(parameter, builder.getInt64(offset));
    load->replaceAllUsesWith(builder.CreateAlignedLoad(
        load->getType(), rebase(load->getPointerOperand(), source, builder), std::min(load->getAlign(), alignment)));
    load->eraseFromParent();
  }
  return true;
}

}  // namespace

void read_arguments_in_place(Function& function) {
  if (function.getCallingConv() != CallingConv::PTX_Kernel) return;
  SmallVector<MemCpyInst*> copies;
  for (Instruction& instruction : instructions(function))
    if (auto* copy = dyn_cast<MemCpyInst>(&instruction)) copies.push_back(copy);
  for (MemCpyInst* copy : copies)
    if (read_in_place(*copy)) copy->eraseFromParent();
}

}  // namespace claro::compiler::nvptx
