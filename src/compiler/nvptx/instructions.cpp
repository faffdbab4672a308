#include "compiler/nvptx/instructions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "abi/gpu_kernel.h"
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

/// The front end has turned every register class into `r`.
char register_class(const Type& type, const DataLayout& layout) {
  if (type.isIntegerTy(1)) return 'b';
  const uint64_t bits = layout.getTypeSizeInBits(const_cast<Type*>(&type));
  return bits <= 16 ? 'h' : bits <= 32 ? 'r' : 'l';
}

void restore_register_classes(CallInst& call) {
  const auto& old = cast<InlineAsm>(*call.getCalledOperand());
  const ArrayRef<Type*> results = call.getType()->isStructTy() ? call.getType()->subtypes() : ArrayRef<Type*>();
  unsigned result = 0, argument = 0;
  std::vector<std::string> constraints;
  for (const StringRef text : split(old.getConstraintString(), ',')) {
    std::string& constraint = constraints.emplace_back(text);
    if (text.empty() || text.starts_with('~')) continue;
    const bool is_result = text.starts_with('=') && !text.contains('*');
    const Type* type = !is_result        ? call.getArgOperand(argument++)->getType()
                       : results.empty() ? call.getType()
                                         : results[result++];
    replace(constraint, 'r', register_class(*type, call.getDataLayout()));
  }
  call.setCalledOperand(
      InlineAsm::get(call.getFunctionType(), old.getAsmString(), join(constraints, ","), old.hasSideEffects()));
}

Value* approximate_quotient(IRBuilder<>& builder, Intrinsic::ID form, Value* dividend, Value* divisor) {
  const auto* vector = dyn_cast<FixedVectorType>(dividend->getType());
  if (!vector) return builder.CreateIntrinsic(form, {dividend, divisor});
  Value* quotient = PoisonValue::get(dividend->getType());
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
    quotient =
        builder.CreateInsertElement(quotient,
                                    approximate_quotient(builder, form, builder.CreateExtractElement(dividend, lane),
                                                         builder.CreateExtractElement(divisor, lane)),
                                    lane);
  return quotient;
}

/// `high`, whose low two bytes are zero, with the `bits` of `integer` there. A byte of a word takes one instruction.
Value* with_low_bits(IRBuilder<>& builder, uint32_t high, Value* integer, unsigned bits) {
  using namespace PatternMatch;
  Value* word = integer;
  uint64_t shift = 0, lane = 0;
  if (bits == 8 && !match(word, m_And(m_Value(word), m_SpecificInt(0xff))) && !match(word, m_Trunc(m_Value(word))))
    word = integer;
  if (Value* whole = nullptr; match(word, m_LShr(m_Value(whole), m_ConstantInt(shift)))) {
    word = whole;
  } else if (match(word, m_ExtractElt(m_Value(whole), m_ConstantInt(lane))) &&
             whole->getType() == FixedVectorType::get(builder.getInt8Ty(), 4)) {
    word = builder.CreateBitCast(whole, builder.getInt32Ty());
    shift = 8 * lane;
  }
  if (bits != 8 || shift % 8 != 0 || shift > 24 || !word->getType()->isIntegerTy(32))
    return builder.CreateOr(builder.CreateZExtOrTrunc(integer, builder.getInt32Ty()), high);
  return builder.CreateIntrinsic(Intrinsic::nvvm_prmt,
                                 {builder.getInt32(high), word, builder.getInt32(0x3214 + shift / 8)});
}

Value* to_integer(IRBuilder<>& builder, Value* real, Type* type, bool is_signed) {
  using namespace Intrinsic;
  constexpr ID kByWidth[2][2][2] = {{{nvvm_f2ui_rz, nvvm_f2i_rz}, {nvvm_f2ull_rz, nvvm_f2ll_rz}},
                                    {{nvvm_d2ui_rz, nvvm_d2i_rz}, {nvvm_d2ull_rz, nvvm_d2ll_rz}}};
  if (real->getType()->isHalfTy()) real = builder.CreateFPExt(real, builder.getFloatTy());
  const unsigned bits = type->getIntegerBitWidth();
  const ID form = kByWidth[real->getType()->isDoubleTy()][bits > 32][is_signed || bits < 32];
  return builder.CreateTrunc(builder.CreateIntrinsic(form, {real}), type);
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

void label_inline_ptx(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      const DILocation* place = instruction.getDebugLoc();
      if (!call || !call->isInlineAsm() || !place) continue;
      const auto& old = cast<InlineAsm>(*call->getCalledOperand());
      // The assembler takes only ASCII, and LLVM reads a dollar as an operand.
      std::string file = place->getFilename().str();
      std::ranges::replace_if(file, [](char c) { return !isPrint(c) || c == '$'; }, '?');
      const std::string text = (Twine(abi::kPtxSourceLabel) + file + ":" + Twine(place->getLine()) + ":" +
                                Twine(place->getColumn()) + "\n\t" + old.getAsmString())
                                   .str();
      call->setCalledOperand(
          InlineAsm::get(call->getFunctionType(), text, old.getConstraintString(), old.hasSideEffects()));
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

  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->isInlineAsm()) restore_register_classes(*call);
}

void approximate_divisions(Function& function) {
  for (Instruction& division : make_early_inc_range(instructions(function))) {
    if (division.getOpcode() != Instruction::FDiv || !division.getType()->getScalarType()->isFloatTy()) continue;
    if (cast<FPMathOperator>(division).getFPAccuracy() < 2 && !division.hasApproxFunc()) continue;
    IRBuilder<> builder(&division);
    const Intrinsic::ID form = division.hasApproxFunc() ? Intrinsic::nvvm_div_approx_f : Intrinsic::nvvm_div_full;
    division.replaceAllUsesWith(approximate_quotient(builder, form, division.getOperand(0), division.getOperand(1)));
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

void define_conversions(Function& function) {
  for (Instruction& conversion : make_early_inc_range(instructions(function))) {
    if (!isa<FPToSIInst, FPToUIInst>(conversion)) continue;
    IRBuilder<> builder(&conversion);
    Value *source = conversion.getOperand(0), *result = PoisonValue::get(conversion.getType());
    const auto convert = [&](Value* real) {
      return to_integer(builder, real, conversion.getType()->getScalarType(), isa<FPToSIInst>(conversion));
    };
    const auto* vector = dyn_cast<FixedVectorType>(conversion.getType());
    for (unsigned i = 0; vector && i < vector->getNumElements(); ++i)
      result = builder.CreateInsertElement(result, convert(builder.CreateExtractElement(source, i)), i);
    conversion.replaceAllUsesWith(vector ? result : convert(source));
    conversion.eraseFromParent();
  }
}

void convert_short_integers(Function& function) {
  using namespace PatternMatch;
  constexpr float kShifter = 0x1p23f;
  for (Instruction& conversion : make_early_inc_range(instructions(function))) {
    if (!isa<UIToFPInst>(conversion) || !conversion.getType()->isFloatTy()) continue;
    Value* integer = conversion.getOperand(0);
    const unsigned bits = computeKnownBits(integer, function.getDataLayout()).countMaxActiveBits();
    if (bits < 8 || bits > 16) continue;
    IRBuilder<> builder(&conversion);
    Value* shifted = with_low_bits(builder, bit_cast<uint32_t>(kShifter), integer, bits);
    Type* type = conversion.getType();
    shifted = builder.CreateBitCast(shifted, type);
    // A product with a constant takes the subtraction along, and still rounds only once.
    for (User* user : conversion.users()) {
      const APFloat* factor = nullptr;
      if (!match(user, m_FMul(m_Value(), m_APFloat(factor)))) continue;
      const APFloat offset = *factor * APFloat(-kShifter);
      if (offset.isNormal() && offset.isNegative())
        user->replaceAllUsesWith(
            builder.CreateFMA(shifted, ConstantFP::get(type, *factor), ConstantFP::get(type, offset)));
    }
    conversion.replaceAllUsesWith(builder.CreateFSub(shifted, ConstantFP::get(type, kShifter)));
    conversion.eraseFromParent();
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
