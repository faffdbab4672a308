#include "compiler/nvptx/memory.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/retype.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

unsigned renumbered(unsigned space) {
  if (space == static_cast<unsigned>(abi::AddressSpace::constant)) return kGlobal;
  return space == static_cast<unsigned>(abi::AddressSpace::generic) ? kGeneric : space;
}

Type* renumbered_pointer(Type* type) {
  return type->isPointerTy() ? PointerType::get(type->getContext(), renumbered(type->getPointerAddressSpace())) : type;
}

/// Casts between two spaces that become one must vanish, which LLVM's mapper cannot do alone.
class Renumbering final : ValueMaterializer {
 public:
  void run(Module& module) {
    const auto old_variables = to_vector(make_pointer_range(module.globals()));
    for (GlobalVariable* old : old_variables) values_[old] = declare_like(*old);
    SmallVector<Function*> old_functions;
    for (Function* function : to_vector(make_pointer_range(module))) {
      if (!types_.changes(function->getFunctionType())) continue;
      rewrite_attributes(types_.move_body(*function, values_));
      old_functions.push_back(function);
    }
    for (GlobalVariable* old : old_variables)
      if (old->hasInitializer()) cast<GlobalVariable>(values_[old])->setInitializer(mapped(old->getInitializer()));
    for (Function& function : module) rewrite_body(function);

    for (Function* old : old_functions) old->eraseFromParent();
    for (GlobalVariable* old : old_variables) old->dropAllReferences();
    for (GlobalVariable* old : old_variables) {
      old->removeDeadConstantUsers();
      old->eraseFromParent();
    }
    for (Function& function : make_early_inc_range(module)) {
      if (const auto remangled = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*remangled);
        function.eraseFromParent();
      }
    }
  }

 private:
  static constexpr auto kFlags = static_cast<RemapFlags>(RF_IgnoreMissingLocals | +RF_NoModuleLevelChanges);

  Constant* mapped(Constant* constant) { return MapValue(constant, values_, kFlags, &types_, this); }

  Value* materialize(Value* value) override {
    auto* conversion = dyn_cast<ConstantExpr>(value);
    if (!conversion || conversion->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
    Constant* source = mapped(conversion->getOperand(0));
    Type* type = types_.remapType(conversion->getType());
    return source->isNullValue() ? Constant::getNullValue(type)
                                 : ConstantExpr::getPointerBitCastOrAddrSpaceCast(source, type);
  }

  GlobalVariable* declare_like(GlobalVariable& old) {
    auto* variable =
        new GlobalVariable(*old.getParent(), types_.remapType(old.getValueType()), old.isConstant(), old.getLinkage(),
                           nullptr, "", nullptr, old.getThreadLocalMode(), renumbered(old.getAddressSpace()));
    variable->copyAttributesFrom(&old);
    variable->takeName(&old);
    return variable;
  }

  void rewrite_attributes(Function& function) {
    for (Argument& argument : function.args()) {
      if (Type* type = argument.getParamByValType()) {
        argument.removeAttr(Attribute::ByVal);
        argument.addAttr(Attribute::getWithByValType(function.getContext(), types_.remapType(type)));
      }
    }
  }

  void rewrite_body(Function& function) {
    for (Instruction& instruction : instructions(function)) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load && load->isSimple() && points_into(*load->getPointerOperand(), abi::AddressSpace::constant))
        mark_invariant(*load);
    }
    ValueMapper mapper(values_, kFlags, &types_, this);
    for (Instruction& instruction : instructions(function)) mapper.remapInstruction(instruction);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!isa<AddrSpaceCastInst>(instruction) || instruction.getType() != instruction.getOperand(0)->getType())
        continue;
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
  }

  TypeRewriter types_{renumbered_pointer};
  ValueToValueMapTy values_;
};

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
  return isa<AllocaInst, GlobalVariable>(object) || (callee && callee->getName().starts_with("__claro_"));
}

SyncScope::ID scope_for(const Instruction& atomic, const Value* pointer) {
  LLVMContext& context = atomic.getContext();
  const bool in_group = (pointer && pointer->getType()->getPointerAddressSpace() == kShared) ||
                        getAtomicSyncScopeID(&atomic) == context.getOrInsertSyncScopeID("workgroup");
  return context.getOrInsertSyncScopeID(in_group ? "block" : "device");
}

void order_by_fences(AtomicRMWInst& update) {
  const AtomicOrdering order = update.getOrdering();
  update.setOrdering(AtomicOrdering::Monotonic);
  if (isReleaseOrStronger(order))
    IRBuilder<>(&update).CreateFence(order == AtomicOrdering::SequentiallyConsistent ? order : AtomicOrdering::Release,
                                     update.getSyncScopeID());
  if (isAcquireOrStronger(order))
    IRBuilder<>(update.getNextNode()).CreateFence(AtomicOrdering::Acquire, update.getSyncScopeID());
}

}  // namespace

void renumber_address_spaces(Module& module) { Renumbering().run(module); }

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

void preserve_null_pointers(Function& function) {
  SmallVector<AddrSpaceCastInst*> conversions;
  for (Instruction& instruction : instructions(function)) {
    for (Use& operand : instruction.operands())
      if (isa<ConstantExpr>(operand) && isa<AddrSpaceCastOperator>(operand) &&
          isa<ConstantPointerNull>(cast<ConstantExpr>(operand)->getOperand(0)))
        operand = Constant::getNullValue(operand->getType());
    auto* conversion = dyn_cast<AddrSpaceCastInst>(&instruction);
    if (conversion && (conversion->getSrcAddressSpace() == kShared || conversion->getDestAddressSpace() == kShared) &&
        !all_of(objects_of(conversion), IsaPred<GlobalVariable>))
      conversions.push_back(conversion);
  }
  for (AddrSpaceCastInst* conversion : conversions) {
    IRBuilder<> builder(conversion);
    Value* source = conversion->getPointerOperand();
    conversion->replaceAllUsesWith(builder.CreateSelect(builder.CreateIsNull(source),
                                                        Constant::getNullValue(conversion->getType()),
                                                        builder.CreateAddrSpaceCast(source, conversion->getType())));
    conversion->eraseFromParent();
  }
}

void widen_group_scopes(Function& function) {
  const SyncScope::ID group = function.getContext().getOrInsertSyncScopeID("workgroup");
  for (Instruction& instruction : instructions(function))
    if (instruction.isAtomic() && getAtomicSyncScopeID(&instruction) == group)
      setAtomicSyncScopeID(&instruction, SyncScope::System);
}

void scope_atomics(Function& function) {
  SmallVector<Instruction*> atomics;
  for (Instruction& instruction : instructions(function))
    if (instruction.isAtomic()) atomics.push_back(&instruction);
  for (Instruction* atomic : atomics) {
    if (isa<FenceInst>(atomic) && getAtomicSyncScopeID(atomic) == SyncScope::SingleThread) {
      atomic->eraseFromParent();  // it was meant for the optimiser, which is done
      continue;
    }
    const Value* pointer =
        isa<AtomicRMWInst, AtomicCmpXchgInst>(atomic) ? atomic->getOperand(0) : getLoadStorePointerOperand(atomic);
    setAtomicSyncScopeID(atomic, scope_for(*atomic, pointer));
    if (auto* update = dyn_cast<AtomicRMWInst>(atomic)) order_by_fences(*update);
  }
}

}  // namespace claro::compiler::nvptx
