#include "compiler/nvptx/instructions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "abi/gpu_kernel.h"
#include "compiler/common/by_lane.h"
#include "compiler/common/ir.h"
#include "compiler/library/builtin_library.h"
#include "compiler/lowering/spir.h"
#include "compiler/nvptx/active_lanes.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;
namespace primitive = abi::primitive;

constexpr StringLiteral kVariableOperand = "claro-variable";

constexpr std::pair<StringLiteral, Intrinsic::ID> kEstimates[] = {
    {"exp2", Intrinsic::nvvm_ex2_approx},
    {"exp2_flushing", Intrinsic::nvvm_ex2_approx_ftz},
    {"log2", Intrinsic::nvvm_lg2_approx_f},
    {"sin", Intrinsic::nvvm_sin_approx_f},
    {"cos", Intrinsic::nvvm_cos_approx_f},
    {"sqrt", Intrinsic::nvvm_sqrt_approx_f},
    {"rsqrt", Intrinsic::nvvm_rsqrt_approx_f},
    {"rsqrt_flushing", Intrinsic::nvvm_rsqrt_approx_ftz_f},
    {"reciprocal_flushing", Intrinsic::nvvm_rcp_approx_ftz_f},
};

bool is_approximate(Intrinsic::ID id) {
  return id == Intrinsic::nvvm_div_full || id == Intrinsic::nvvm_div_approx_f ||
         is_contained(make_second_range(kEstimates), id);
}

bool may_be_native(const CallInst& call, StringRef name) {
  if (!call.getType()->getScalarType()->isFloatTy()) return false;
  if (name == "sqrt") return cast<FPMathOperator>(call).getFPAccuracy() >= 3;
  return call.hasApproxFunc() && is_contained({"sin", "cos", "exp", "exp2", "exp10", "log", "log2"}, name);
}

void lower_calls(Module& module, const Twine& name, function_ref<Value*(IRBuilder<>&, CallInst&)> lower) {
  Function* function = module.getFunction(name.str());
  if (!function) return;
  for (User* user : make_early_inc_range(function->users())) {
    auto* call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(lower(builder, *call));
    call->eraseFromParent();
  }
  function->eraseFromParent();
}

/// The lanes that wait for one another at `call`.
Value* members(IRBuilder<>& builder, const CallInst& call) {
  if (properties_of(call.getFunction()->getName()).is_for_some_lanes) return ask_for_active_lanes(builder);
  return builder.getInt32(UINT32_MAX);
}

void lower_group_operations(Module& module) {
  lower_calls(module, primitive::kBarrier, [](IRBuilder<>& builder, CallInst&) {
    return builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  });
  lower_calls(module, primitive::kSubGroupBarrier, [](IRBuilder<>& builder, CallInst& call) {
    return builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {members(builder, call)});
  });
  lower_calls(module, primitive::kShuffle, [](IRBuilder<>& builder, CallInst& call) {
    return builder.CreateIntrinsic(
        Intrinsic::nvvm_shfl_sync_idx_i32,
        {members(builder, call), call.getArgOperand(0), call.getArgOperand(1), builder.getInt32(abi::kWarpSize - 1)});
  });
  lower_calls(module, primitive::kBallot, [](IRBuilder<>& builder, CallInst& call) {
    return builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {members(builder, call), call.getArgOperand(0)});
  });
  lower_calls(module, primitive::kLane, [](IRBuilder<>& builder, CallInst&) {
    return builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
  });
}

}  // namespace

void use_native_functions(Module& module) {
  for (Function* builtin : to_vector(make_pointer_range(module))) {
    const auto [name, parameters] = split_mangled(builtin->getName());
    if (!builtin->isDeclaration() || parameters.empty()) continue;
    const std::string native = ("native_" + name).str();
    const std::string symbol = ("_Z" + Twine(native.size()) + native + parameters).str();
    for (User* user : make_early_inc_range(builtin->users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (call && may_be_native(*call, name))
        call->setCalledFunction(&declare_builtin(module, symbol, *builtin->getFunctionType()));
    }
  }
}

void lower_primitives(Module& module) {
  LLVMContext& context = module.getContext();
  replace_calls(module.getFunction(primitive::kHasFma), ConstantInt::getTrue(context));
  replace_calls(module.getFunction(primitive::kOnGpu), ConstantInt::getTrue(context));
  replace_calls(module.getFunction(primitive::kSubGroupWidth),
                ConstantInt::get(Type::getInt32Ty(context), abi::kWarpSize));
  lower_group_operations(module);

  const auto lower_to = [&](const Twine& name, Intrinsic::ID id) {
    lower_calls(module, name, [&](IRBuilder<>& builder, CallInst& call) {
      return builder.CreateIntrinsic(call.getType(), id, {call.getArgOperand(0)});
    });
  };
  lower_to(primitive::kIsLocal, Intrinsic::nvvm_isspacep_shared);
  lower_to(primitive::kIsPrivate, Intrinsic::nvvm_isspacep_local);
  for (const auto& [name, id] : kEstimates) lower_to(Twine(primitive::kEstimate) + name, id);
}

void approximate_divisions(Function& function) {
  for (Instruction& division : make_early_inc_range(instructions(function))) {
    if (division.getOpcode() != Instruction::FDiv || !division.getType()->getScalarType()->isFloatTy()) continue;
    if (cast<FPMathOperator>(division).getFPAccuracy() < 2 && !division.hasApproxFunc()) continue;
    IRBuilder<> builder(&division);
    const Intrinsic::ID form = division.hasApproxFunc() ? Intrinsic::nvvm_div_approx_f : Intrinsic::nvvm_div_full;
    const auto divide = [&](ArrayRef<Value*> scalars) { return builder.CreateIntrinsic(form, scalars); };
    division.replaceAllUsesWith(
        by_lane(builder, division.getType(), {division.getOperand(0), division.getOperand(1)}, divide));
    division.eraseFromParent();
  }
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || !is_approximate(call->getIntrinsicID())) continue;
    for (const Use& operand : call->args())
      if (!isa<Constant>(operand))
        call->addParamAttr(operand.getOperandNo(), Attribute::get(function.getContext(), kVariableOperand));
  }
}

void hide_late_constants(Function& function, function_ref<Value*()> zero) {
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call) continue;
    for (Use& operand : call->args()) {
      if (!isa<Constant>(operand) || !call->getAttributes().hasParamAttr(operand.getOperandNo(), kVariableOperand))
        continue;
      IRBuilder<> builder(call);
      Value* bits = builder.CreateOr(zero(), builder.CreateBitCast(operand, builder.getInt32Ty()));
      operand = builder.CreateBitCast(bits, operand->getType());
    }
  }
}

}  // namespace claro::compiler::nvptx
