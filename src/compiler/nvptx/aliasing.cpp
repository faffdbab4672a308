#include "compiler/nvptx/aliasing.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/common/ir.h"
#include "compiler/common/primitive_calls.h"
#include "compiler/nvptx/address_spaces.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// The pointers through which `instruction` may write, or none if there is no telling.
std::optional<SmallVector<const Value*>> written_pointers(const Instruction& instruction) {
  using Pointers = SmallVector<const Value*>;
  if (!instruction.mayWriteToMemory() || isa<FenceInst, LoadInst>(instruction)) return Pointers{};
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return Pointers{store->getPointerOperand()};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return Pointers{instruction.getOperand(0)};
  if (!isa<IntrinsicInst>(instruction)) return std::nullopt;
  if (const auto* copy = dyn_cast<MemIntrinsic>(&instruction)) return Pointers{copy->getRawDest()};
  // Barriers and shuffles only pretend to write.
  Pointers pointers;
  for (const Value* operand : cast<CallInst>(instruction).args())
    if (operand->getType()->isPointerTy()) pointers.push_back(operand);
  return pointers;
}

/// Memory that no argument can point to.
bool is_apart_from_arguments(const Value& object) {
  const auto* call = dyn_cast<CallInst>(&object);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return isa<AllocaInst, GlobalVariable>(object) || (callee && is_primitive(callee->getName()));
}

}  // namespace

SmallVector<const Value*> objects_of(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  for (const Value*& object : objects) {
    const auto* load = dyn_cast<LoadInst>(object);
    const auto* image = load ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
    if (image && image->getAttributes().hasAttribute(kImageAttribute)) object = image;
  }
  return objects;
}

void mark_read_only_loads(Function& kernel) {
  SmallPtrSet<const Value*, 8> written;
  for (const Instruction& instruction : instructions(kernel)) {
    const auto pointers = written_pointers(instruction);
    if (!pointers) return;
    for (const Value* pointer : *pointers) {
      if (pointer->getType()->getPointerAddressSpace() == kShared) continue;
      for (const Value* object : objects_of(pointer)) {
        if (!isa<Argument>(object) && !is_apart_from_arguments(*object)) return;
        written.insert(object);
      }
    }
  }
  const auto is_read_only = [&](const Value* object) { return isa<Argument>(object) && !written.contains(object); };
  for (Instruction& instruction : instructions(kernel)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && load->isSimple() && load->getPointerAddressSpace() == kGlobal &&
        all_of(objects_of(load->getPointerOperand()), is_read_only))
      mark_invariant(*load);
  }
}

void mark_separate_accesses(Function& kernel) {
  LLVMContext& context = kernel.getContext();
  MDBuilder builder(context);
  MDNode* domain = builder.createAnonymousAliasScopeDomain();
  MapVector<const Value*, MDNode*> scopes;
  for (const Argument& parameter : kernel.args())
    if (parameter.getType() == PointerType::get(context, kGlobal) && !parameter.hasAttribute(kImageAttribute))
      scopes[&parameter] = builder.createAnonymousAliasScope(domain);
  for (Instruction& instruction : instructions(kernel)) {
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer || instruction.isVolatile() || instruction.isAtomic()) continue;
    const SmallVector<const Value*> objects = objects_of(pointer);
    if (!all_of(objects, [&](const Value* object) { return scopes.contains(object); })) continue;
    SmallVector<Metadata*> own, others;
    for (const auto& [parameter, scope] : scopes) (is_contained(objects, parameter) ? own : others).push_back(scope);
    for (const auto& [kind, list] : {std::pair{LLVMContext::MD_alias_scope, &own}, {LLVMContext::MD_noalias, &others}})
      instruction.setMetadata(kind, MDNode::concatenate(instruction.getMetadata(kind), MDNode::get(context, *list)));
  }
}

}  // namespace claro::compiler::nvptx
