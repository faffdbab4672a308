#include "compiler/frontend/empty_asm.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace claro::compiler {
namespace {

using namespace llvm;

const InlineAsm& statement_of(const CallInst& call) { return *cast<InlineAsm>(call.getCalledOperand()); }

bool is_empty(const CallInst* call) { return statement_of(*call).getAsmString().trim().empty(); }

/// What an output holds afterwards: the input that shares its register, which no arithmetic is merged across.
Value* output_from(IRBuilder<>& builder, Value* input, Type* type) {
  if (!input) return Constant::getNullValue(type);
  Value* value = input->getType()->isIntegerTy() && type->isIntegerTy() ? builder.CreateZExtOrTrunc(input, type)
                                                                        : builder.CreateBitOrPointerCast(input, type);
  return type->isFPOrFPVectorTy() ? builder.CreateArithmeticFence(value, type) : value;
}

void replace(CallInst& call) {
  const InlineAsm::ConstraintInfoVector constraints = statement_of(call).ParseConstraints();
  SmallVector<Use*> operands;
  Use* next = call.arg_begin();
  for (const InlineAsm::ConstraintInfo& constraint : constraints)
    operands.push_back(constraint.hasArg() ? next++ : nullptr);

  IRBuilder<> builder(&call);
  Type* type = call.getType();
  Value* result = type->isVoidTy() ? nullptr : Constant::getNullValue(type);
  unsigned field = 0;
  bool touches_memory = false;
  for (const auto [constraint, operand] : zip_equal(constraints, operands)) {
    touches_memory |= constraint.isIndirect || is_contained(constraint.Codes, "{memory}");
    if (constraint.Type != InlineAsm::isOutput) continue;
    Value* input = constraint.hasMatchingInput() ? operands[constraint.MatchingInput]->get() : nullptr;
    if (constraint.isIndirect) {
      if (input) builder.CreateStore(input, operand->get());
    } else if (type->isStructTy()) {
      result = builder.CreateInsertValue(result, output_from(builder, input, type->getStructElementType(field)), field);
      ++field;
    } else {
      result = output_from(builder, input, type);
    }
  }
  if (touches_memory) builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  if (result) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

}  // namespace

void replace_empty_asm(Module& module, abi::DeviceKind device, ErrorLog& errors) {
  SmallVector<CallInst*> statements;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->isInlineAsm()) statements.push_back(call);
  if (device == abi::DeviceKind::gpu && !all_of(statements, is_empty)) return;
  for (CallInst* statement : statements) {
    if (!is_empty(statement)) continue;
    errors.unportable(*statement, "OpenCL C has no 'asm'; hold the optimiser back with 'volatile' or 'mem_fence'");
    replace(*statement);
  }
}

}  // namespace claro::compiler
