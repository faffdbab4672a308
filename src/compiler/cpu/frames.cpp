#include "compiler/cpu/frames.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/program_info.h"
#include "compiler/common/ir.h"
#include "compiler/cpu/roles.h"

namespace claro::compiler {

using namespace llvm;

Value* emit_frame(IRBuilder<>& builder, uint64_t bytes) {
  Function& callee = *builder.GetInsertBlock()->getParent();
  const std::array<Value*, 2> arguments{builder.getInt64(bytes), parameter_for(callee, {Role::Kind::stack_limit})};
  return builder.CreateCall(declare_opaque(*callee.getParent(), abi::primitive::kFrame, builder.getPtrTy(), arguments),
                            arguments);
}

void allocate_frames(Module& module) {
  Function* primitive = module.getFunction(abi::primitive::kFrame);
  if (!primitive) return;
  for (User* user : make_early_inc_range(primitive->users())) {
    auto* call = cast<CallInst>(user);
    const uint64_t bytes = cast<ConstantInt>(call->getArgOperand(0))->getZExtValue();
    IRBuilder<> builder(&call->getFunction()->getEntryBlock().front());
    AllocaInst* frame = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), std::max<uint64_t>(bytes, 1)));
    frame->setAlignment(Align(bytes > 0 ? abi::kMaxAlignment : 1));
    builder.SetInsertPoint(call);
    Value* is_too_low =
        builder.CreateICmpULT(builder.CreatePtrToInt(frame, builder.getInt64Ty()), call->getArgOperand(1));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_too_low, call, /*Unreachable=*/true,
                                                     MDBuilder(module.getContext()).createUnlikelyBranchWeights()));
    builder.CreateCall(module.getOrInsertFunction(abi::kOutOfStack, builder.getVoidTy()))->setDoesNotThrow();
    call->replaceAllUsesWith(frame);
    call->eraseFromParent();
  }
}

}  // namespace claro::compiler
