#include "compiler/lowering/erase_spir.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "abi/primitives.h"
#include "compiler/lowering/retype.h"

namespace claro::compiler {
namespace {

using llvm::Type;

Type* erased_type(Type* type) {
  return type->isTargetExtTy()
             ? llvm::PointerType::get(type->getContext(), static_cast<unsigned>(abi::AddressSpace::global))
             : type;
}

bool mentions_spir_type(llvm::Instruction& instruction, TypeRewriter& eraser) {
  if (auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) return eraser.changes(alloca->getAllocatedType());
  if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return eraser.changes(address->getSourceElementType());
  return eraser.changes(instruction.getType()) ||
         llvm::any_of(instruction.operands(), [&](llvm::Value* operand) { return eraser.changes(operand->getType()); });
}

void erase_types(llvm::Function& function, TypeRewriter& eraser) {
  const bool signature_changes = eraser.changes(function.getFunctionType());
  const auto is_affected = [&](llvm::Instruction& instruction) { return mentions_spir_type(instruction, eraser); };
  if (!signature_changes && llvm::none_of(llvm::instructions(function), is_affected)) return;
  llvm::ValueToValueMapTy values;
  llvm::Function& erased = signature_changes ? eraser.move_body(function, values) : function;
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

void erase_spir(llvm::Module& module) {
  TypeRewriter eraser(erased_type);
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    use_c_calling_convention(function);
    erase_types(function, eraser);
  }
}

}  // namespace claro::compiler
