#include "compiler/lowering/report_non_finite.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/non_finite.h"
#include "compiler/common/ir.h"
#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

bool is_real(const Value* value) { return value->getType()->isFPOrFPVectorTy(); }

/// Empty for an instruction that can only pass on what it is given.
StringRef operation_of(const Instruction& instruction) {
  if (!is_real(&instruction)) return "";
  switch (instruction.getOpcode()) {
    case Instruction::FAdd:
      return "+";
    case Instruction::FSub:
      return "-";
    case Instruction::FMul:
      return "*";
    case Instruction::FDiv:
      return "/";
    case Instruction::FPTrunc:
      return "conversion";
    default:
      break;
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration() || none_of(call->args(), is_real)) return "";
  if (callee->getIntrinsicID() == Intrinsic::fmuladd) return "a*b+c";
  // These give what another work-item, or memory, holds.
  const StringRef name = split_mangled(callee->getName()).name;
  return name.contains("group") || name.starts_with("read_image") || name.starts_with("atom") ? "" : name;
}

/// By its bits, which no fast-math flag can reason away.
Value* has_non_finite(IRBuilder<>& builder, Value* real) {
  Type* bits = real->getType()->getWithNewType(builder.getIntNTy(real->getType()->getScalarSizeInBits()));
  Constant* exponent =
      ConstantInt::get(bits, APFloat::getInf(real->getType()->getScalarType()->getFltSemantics()).bitcastToAPInt());
  Value* lanes = builder.CreateICmpEQ(builder.CreateAnd(builder.CreateBitCast(real, bits), exponent), exponent);
  const auto* vector = dyn_cast<FixedVectorType>(bits);
  if (!vector) return lanes;
  Value* any = builder.getFalse();
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
    any = builder.CreateOr(any, builder.CreateExtractElement(lanes, lane));
  return any;
}

void print_report(IRBuilder<>& builder, const Instruction& origin) {
  Module& module = *builder.GetInsertBlock()->getModule();
  const DILocation* place = origin.getDebugLoc();
  std::string format = cat(abi::kNonFiniteMarker, " %lu %lu %lu ", place ? place->getLine() : 0, ' ',
                           std::string_view(operation_of(origin)), ' ');
  for (const char letter : place ? place->getFilename() : "<unknown>") format.append(letter == '%' ? 2 : 1, letter);
  SmallVector<Value*, 4> arguments{
      builder.CreateGlobalString(format + '\n', "", static_cast<unsigned>(abi::AddressSpace::constant))};
  const auto call = [&](StringRef symbol, FunctionType* type, ArrayRef<Value*> given) {
    CallInst* made = builder.CreateCall(&declare_builtin(module, symbol, *type), given);
    made->setCallingConv(CallingConv::SPIR_FUNC);
    return made;
  };
  for (const unsigned axis : {0, 1, 2})
    arguments.push_back(call("_Z13get_global_idj", FunctionType::get(builder.getInt64Ty(), builder.getInt32Ty(), false),
                             builder.getInt32(axis)));
  call("printf", FunctionType::get(builder.getInt32Ty(), arguments.front()->getType(), true), arguments);
}

void watch(Instruction& operation) {
  operation.dropPoisonGeneratingAnnotations();
  IRBuilder<> builder(operation.getNextNode());
  builder.SetCurrentDebugLocation(operation.getDebugLoc());
  Value* is_new = has_non_finite(builder, &operation);
  for (Value* operand : operation.operand_values())
    if (is_real(operand)) is_new = builder.CreateAnd(is_new, builder.CreateNot(has_non_finite(builder, operand)));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateFreeze(is_new), builder.GetInsertPoint(), false));
  print_report(builder, operation);
}

}  // namespace

void report_non_finite(Module& module) {
  SmallVector<Instruction*> operations;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (!operation_of(instruction).empty()) operations.push_back(&instruction);
  // Last to first: splitting a block then moves only what lies between two operations.
  for (Instruction* operation : reverse(operations)) watch(*operation);
}

}  // namespace claro::compiler
