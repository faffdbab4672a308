#include "compiler/lowering/runtime_calls.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/common/by_lane.h"
#include "compiler/lowering/spir.h"
#include "compiler/lowering/wide_conversions.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr std::pair<Intrinsic::ID, StringLiteral> kBuiltinOfIntrinsic[] = {
    {Intrinsic::sin, "sin"},   {Intrinsic::cos, "cos"},     {Intrinsic::tan, "tan"},     {Intrinsic::asin, "asin"},
    {Intrinsic::acos, "acos"}, {Intrinsic::atan, "atan"},   {Intrinsic::atan2, "atan2"}, {Intrinsic::sinh, "sinh"},
    {Intrinsic::cosh, "cosh"}, {Intrinsic::tanh, "tanh"},   {Intrinsic::exp, "exp"},     {Intrinsic::exp2, "exp2"},
    {Intrinsic::log, "log"},   {Intrinsic::exp10, "exp10"}, {Intrinsic::log2, "log2"},   {Intrinsic::log10, "log10"},
    {Intrinsic::pow, "pow"},   {Intrinsic::powi, "pown"},   {Intrinsic::ldexp, "ldexp"}};

/// `compose` has a case for each.
constexpr Intrinsic::ID kComposed[] = {Intrinsic::lround, Intrinsic::llround,     Intrinsic::lrint,
                                       Intrinsic::llrint, Intrinsic::sincos,      Intrinsic::modf,
                                       Intrinsic::frexp,  Intrinsic::canonicalize};

/// Every target has instructions for these, or LLVM expands them, or only an old x86 calls what the driver supplies.
bool needs_no_library(Intrinsic::ID id) {
  // clang-format off
  static constexpr StringLiteral kNames[] = {
      "abs", "smax", "smin", "umax", "umin", "scmp", "ucmp", "bitreverse", "bswap", "ctlz", "ctpop", "cttz", "fshl",
      "fshr", "sadd", "ssub", "smul.with", "uadd", "usub", "umul.with", "vector.reduce",
      "arithmetic.fence", "fabs", "copysign", "sqrt", "fma", "fmuladd", "is.fpclass", "maxnum", "minnum", "maximum",
      "minimum", "maximumnum", "minimumnum", "ceil", "floor", "trunc", "rint", "nearbyint", "round", "roundeven",
      "memcpy", "memmove", "memset", "prefetch", "ptrmask", "lifetime", "assume", "expect", "is.constant", "objectsize",
      "annotation", "var.annotation", "ptr.annotation", "experimental.noalias", "trap", "debugtrap"};
  // clang-format on
  const StringRef full = Intrinsic::getBaseName(id).drop_front(StringRef("llvm.").size());
  return any_of(kNames, [&](StringRef name) {
    StringRef rest = full;
    return rest.consume_front(name) && (rest.empty() || rest.starts_with('.'));
  });
}

std::optional<StringRef> builtin_for(Intrinsic::ID id) {
  for (const auto& [intrinsic, name] : kBuiltinOfIntrinsic)
    if (intrinsic == id) return name;
  return std::nullopt;
}

StringRef mangled(const Type& type) {
  return type.isHalfTy() ? "Dh" : type.isFloatTy() ? "f" : type.isDoubleTy() ? "d" : "i";
}

/// The result has the first argument's type. Vectors go element by element, as they do within the library.
Value* call_builtin(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> arguments) {
  Type* type = arguments.front()->getType();
  if (type->isVectorTy())
    return by_lane(builder, type, arguments,
                   [&](ArrayRef<Value*> scalars) { return call_builtin(builder, name, scalars); });
  const auto parameters = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  std::string symbol = cat("_Z", name.size(), name.str());
  for (const Type* parameter : parameters) symbol += mangled(*parameter);
  Module& module = *builder.GetInsertBlock()->getModule();
  CallInst* call =
      builder.CreateCall(&declare_builtin(module, symbol, *FunctionType::get(type, parameters, false)), arguments);
  call->setCallingConv(CallingConv::SPIR_FUNC);
  return call;
}

Value* compose(IRBuilder<>& builder, const IntrinsicInst& call) {
  Value* x = call.getArgOperand(0);
  const auto pair = [&](Value* first, Value* second) {
    return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(call.getType()), first, 0), second, 1);
  };
  switch (call.getIntrinsicID()) {
    case Intrinsic::lround:
    case Intrinsic::llround:
      return builder.CreateFPToSI(call_builtin(builder, "round", x), call.getType());
    case Intrinsic::lrint:
    case Intrinsic::llrint:
      return builder.CreateFPToSI(call_builtin(builder, "rint", x), call.getType());
    case Intrinsic::sincos: {
      Value* sine = call_builtin(builder, "sin", x);
      return pair(sine, call_builtin(builder, "cos", x));
    }
    case Intrinsic::frexp: {
      Type* integer = call.getType()->getStructElementType(1);
      Value* power = call_builtin(builder, "logb", x);
      Value* next = builder.CreateAdd(builder.CreateFPToSI(power, integer), ConstantInt::get(integer, 1));
      Value* exponent =
          builder.CreateSelect(builder.createIsFPClass(power, fcFinite), next, Constant::getNullValue(integer));
      return pair(call_builtin(builder, "ldexp", {x, builder.CreateNeg(exponent)}), exponent);
    }
    case Intrinsic::modf: {
      Value* whole = call_builtin(builder, "trunc", x);
      Value* is_whole = builder.CreateFCmpOEQ(x, whole);  // an infinity too
      Value* fraction = builder.CreateSelect(is_whole, ConstantFP::getZero(x->getType()), builder.CreateFSub(x, whole));
      return pair(builder.CreateCopySign(fraction, x), whole);
    }
    default:
      return x;  // every number is canonical
  }
}

/// Null if `instruction` can stay.
Value* replace_maths(Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const bool is_remainder = instruction.getOpcode() == Instruction::FRem;
  if (!call && !is_remainder) return nullptr;

  IRBuilder<> builder(&instruction);
  if (isa<FPMathOperator>(instruction)) builder.setFastMathFlags(instruction.getFastMathFlags());
  if (is_remainder) return call_builtin(builder, "fmod", SmallVector<Value*>(instruction.operands()));
  if (const std::optional<StringRef> name = builtin_for(call->getIntrinsicID()))
    return call_builtin(builder, *name, SmallVector<Value*>(call->args()));
  return is_contained(kComposed, call->getIntrinsicID()) ? compose(builder, *call) : nullptr;
}

std::optional<std::string> unsupported_type(const Value& value) {
  const Type* type = value.getType()->getScalarType();
  if (!type->isFloatingPointTy() || type->isHalfTy() || type->isFloatTy() || type->isDoubleTy()) return std::nullopt;
  return type->isBFloatTy() ? "the type __bf16" : cat("floating point of ", type->getScalarSizeInBits(), " bits");
}

std::optional<std::string> unsupported_atomic(const Instruction& access) {
  const auto judge = [&](Type* type, Align alignment) -> std::optional<std::string> {
    const uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
    if (bytes > sizeof(uint64_t)) return cat("atomic operations on ", bytes, " bytes");
    if (alignment.value() < bytes) return "atomic operations on misaligned memory";
    return std::nullopt;
  };
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access)) return judge(update->getType(), update->getAlign());
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&access))
    return judge(swap->getNewValOperand()->getType(), swap->getAlign());
  if (!access.isAtomic() || isa<FenceInst>(access)) return std::nullopt;
  return judge(getLoadStoreType(&access), getLoadStoreAlignment(&access));
}

std::optional<std::string> unsupported_intrinsic(const IntrinsicInst& call, bool for_gpu) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (needs_no_library(id) || builtin_for(id) || is_contained(kComposed, id)) return std::nullopt;
  const StringRef name = call.getCalledFunction()->getName();
  if (id != Intrinsic::not_intrinsic && for_gpu && name.starts_with("llvm.nvvm.")) return std::nullopt;
  return cat("this built-in of the compiler (", name.str(), ')');
}

}  // namespace

std::optional<std::string> unsupported_part(const Instruction& instruction, bool for_gpu) {
  // Such values may be copied, but not computed with.
  if (isa<FPMathOperator, CastInst>(instruction)) {
    if (auto type = unsupported_type(instruction)) return type;
    for (const Value* operand : instruction.operands())
      if (auto type = unsupported_type(*operand)) return type;
  }
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) return unsupported_intrinsic(*call, for_gpu);
  if (isa<VAArgInst>(instruction)) return "variable arguments";
  return unsupported_atomic(instruction);
}

void replace_runtime_calls(Module& module) {
  for (Function& function : module) {
    // In this order, since llround ends in a wide conversion.
    for (const auto replacement_for : {replace_maths, expand_wide_conversion}) {
      for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        Value* replacement = replacement_for(instruction);
        if (!replacement) continue;
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
      }
    }
  }
}

}  // namespace claro::compiler
