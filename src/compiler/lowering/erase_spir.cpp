#include "compiler/lowering/erase_spir.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "abi/primitives.h"

namespace claro::compiler {
namespace {

using llvm::Type;

class TypeEraser : public llvm::ValueMapTypeRemapper {
 public:
  Type* remapType(Type* type) override {
    if (type->isTargetExtTy())
      return llvm::PointerType::get(type->getContext(), static_cast<unsigned>(abi::AddressSpace::global));
    if (type->getNumContainedTypes() == 0 || type->isVectorTy()) return type;
    if (Type* known = erased_.lookup(type)) return known;
    Type* erased = rebuild(type);
    erased_[type] = erased;
    return erased;
  }

  bool changes(Type* type) { return remapType(type) != type; }

 private:
  Type* rebuild(Type* type) {
    llvm::SmallVector<Type*> parts;
    for (Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (llvm::equal(parts, type->subtypes())) return type;
    if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
    if (type->isFunctionTy())
      return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    return llvm::StructType::get(type->getContext(), parts, llvm::cast<llvm::StructType>(type)->isPacked());
  }

  llvm::DenseMap<Type*, Type*> erased_;
};

bool mentions_spir_type(llvm::Instruction& instruction, TypeEraser& eraser) {
  if (auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) return eraser.changes(alloca->getAllocatedType());
  if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return eraser.changes(address->getSourceElementType());
  return eraser.changes(instruction.getType()) ||
         llvm::any_of(instruction.operands(), [&](llvm::Value* operand) { return eraser.changes(operand->getType()); });
}

/// Moves the body of `old` to a function of the erased type, and leaves `old` unused.
llvm::Function& with_erased_signature(llvm::Function& old, TypeEraser& eraser, llvm::ValueToValueMapTy& arguments) {
  auto* type = llvm::cast<llvm::FunctionType>(eraser.remapType(old.getFunctionType()));
  llvm::Function* function = llvm::Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->takeName(&old);
  function->splice(function->end(), &old);
  for (auto [from, to] : llvm::zip(old.args(), function->args())) {
    to.takeName(&from);
    arguments[&from] = &to;
  }
  old.replaceAllUsesWith(function);
  return *function;
}

void erase_types(llvm::Function& function, TypeEraser& eraser) {
  const bool signature_changes = eraser.changes(function.getFunctionType());
  const auto is_affected = [&](llvm::Instruction& instruction) { return mentions_spir_type(instruction, eraser); };
  if (!signature_changes && llvm::none_of(llvm::instructions(function), is_affected)) return;
  llvm::ValueToValueMapTy values;
  llvm::Function& erased = signature_changes ? with_erased_signature(function, eraser, values) : function;
  llvm::ValueMapper mapper(values, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges, &eraser);
  for (llvm::Instruction& instruction : llvm::instructions(erased)) mapper.remapInstruction(instruction);
  if (signature_changes) function.eraseFromParent();
}

void use_c_calling_convention(llvm::Function& function) {
  function.setCallingConv(llvm::CallingConv::C);
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) call->setCallingConv(llvm::CallingConv::C);
}

}  // namespace

llvm::PreservedAnalyses EraseSpirPass::run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
  TypeEraser eraser;
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    use_c_calling_convention(function);
    erase_types(function, eraser);
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace claro::compiler
