#include "compiler/cpu/debug/stops.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/debugging.h"
#include "compiler/common/ir.h"
#include "compiler/common/primitive_calls.h"

namespace claro::compiler {

using namespace llvm;

Stops::Stops(Function& function, Value* arena, uint64_t items_offset, unsigned width)
    : builder_(&function.getEntryBlock().front()),
      arena_(arena),
      unread_(builder_.CreateAlloca(builder_.getInt8Ty())),
      items_offset_(items_offset),
      width_(width) {}

void Stops::stop_if(std::string_view question, ArrayRef<Value*> arguments) {
  const DebugLoc location = builder_.getCurrentDebugLocation();
  BasicBlock* before = builder_.GetInsertBlock();
  Value* answer =
      builder_.CreateCall(declare_opaque(*before->getModule(), question, builder_.getInt1Ty(), arguments), arguments);
  Instruction* after = SplitBlockAndInsertIfThen(answer, builder_.GetInsertPoint(), /*Unreachable=*/false);
  for (Instruction* branch : {before->getTerminator(), after}) branch->setDebugLoc(location);
  builder_.SetInsertPoint(after);
  builder_.CreateIntrinsic(Intrinsic::debugtrap, {});
  // A debugger shows the place of the instruction after the trap.
  builder_.CreateStore(builder_.getInt8(0), unread_, /*isVolatile=*/true);
}

void Stops::if_watched(Instruction& first, DILocalScope& scope) {
  builder_.SetInsertPoint(&first);
  builder_.SetCurrentDebugLocation(DILocation::get(scope.getContext(), 0, 0, &scope));
  Value* items =
      builder_.CreatePtrAdd(builder_.CreateLoad(builder_.getPtrTy(), arena_), builder_.getInt64(items_offset_));
  stop_if(abi::stop::kIsWatched, {items, builder_.getInt32(width_)});
}

void Stops::if_found_by(Instruction& instruction) {
  const Function* callee = undefined_callee(instruction);
  // No primitive is left by now.
  if (!callee || !is_primitive(callee->getName())) return;
  builder_.SetInsertPoint(instruction.getNextNode());
  builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
  stop_if(abi::stop::kHasNewFinding, {});
}

}  // namespace claro::compiler
