// Conversions of numbers and pointers.

#include "compiler/spirv/families.h"
#include "compiler/spirv/rounding.h"
#include "compiler/spirv/types.h"

namespace claro::compiler::spirv {
namespace {

using abi::AddressSpace;

struct Numbers {
  const Kind& kind;
  Sign sign;
};

constexpr Numbers kReal{kReals, Sign::with}, kSigned{kIntegers, Sign::with}, kUnsigned{kIntegers, Sign::none};

Value* convert(Operation& in, const Numbers& from, const Numbers& to) {
  Value* source = in.value(from.kind, in.result(to.kind));
  const bool saturates =
      in.type->isIntOrIntVectorTy() && (in.has(spv::Decoration::SaturatedConversion) ||
                                        in.opcode == Op::OpSatConvertSToU || in.opcode == Op::OpSatConvertUToS);
  std::optional<Operands> mode =
      in.translation.annotations.decoration(in.heading.result, spv::Decoration::FPRoundingMode);
  if (mode || saturates)
    return in.call(cat("convert_", number_type_name(*in.type, to.sign), saturates ? "_sat" : "",
                       mode ? rounding_suffix(*mode) : ""),
                   {{source, from.sign}});
  const auto cast = llvm::CastInst::getCastOpcode(source, from.sign == Sign::with, in.type, to.sign == Sign::with);
  return in.builder.CreateCast(cast, source, in.type);
}

/// Producers compare queues and events as numbers, and make null ones from numbers.
Value* reinterpret_handle(Operation& in, Value* source, Type* type) {
  const llvm::DataLayout& layout = in.translation.module.getDataLayout();
  if (!type->isSingleValueType() || layout.getTypeStoreSize(source->getType()) != layout.getTypeStoreSize(type))
    fail("its operand and its result differ in size");
  return in.builder.CreateLoad(type, in.translation.spill(source));
}

Value* bitcast(Operation& in, Value* source, Type* type) {
  llvm::IRBuilder<>& builder = in.builder;
  Type* from = source->getType();
  if (from == type) return source;
  if (from->isTargetExtTy() || type->isTargetExtTy()) return reinterpret_handle(in, source, type);
  if (from->isPointerTy() && type->isPointerTy()) return builder.CreateAddrSpaceCast(source, type);
  if (from->isPointerTy()) return bitcast(in, builder.CreatePtrToInt(source, builder.getInt64Ty()), type);
  if (type->isPointerTy()) return builder.CreateIntToPtr(bitcast(in, source, builder.getInt64Ty()), type);
  if (!llvm::CastInst::isBitCastable(from, type)) fail("its operand and its result differ in size");
  return builder.CreateBitCast(source, type);
}

constexpr Kind kPointerOrHandle{"a pointer",
                                [](const Type* type) { return type->isPointerTy() || type->isTargetExtTy(); }};

/// Null if the pointer is into another address space.
Value* cast_checked(Operation& in) {
  Value* generic = in.pointer(AddressSpace::generic);
  const AddressSpace space = address_space_of(in.literal<spv::StorageClass>());
  const char* builtin = space == AddressSpace::global  ? "__to_global"
                        : space == AddressSpace::local ? "__to_local"
                                                       : "__to_private";
  return in.translation.builtins.call_symbol(builtin, generic);
}

Value* quantize(Operation& in) {
  constexpr double kLeastNormalHalf = 0x1p-14;
  llvm::IRBuilder<>& builder = in.builder;
  Value* half = builder.CreateFPCast(in.value(in.result(kReals)), in.type->getWithNewType(builder.getHalfTy()));
  Value* back = builder.CreateFPCast(half, in.type);
  Value* is_tiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, back),
                                         llvm::ConstantFP::get(in.type, kLeastNormalHalf));
  return builder.CreateSelect(is_tiny, builder.CreateCopySign(llvm::ConstantFP::getZero(in.type), back), back);
}

}  // namespace

Outcome read_conversion(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  // clang-format off
  switch (in.opcode) {
    case Op::OpConvertFToU: return convert(in, kReal, kUnsigned);
    case Op::OpConvertFToS: return convert(in, kReal, kSigned);
    case Op::OpConvertSToF: return convert(in, kSigned, kReal);
    case Op::OpConvertUToF: return convert(in, kUnsigned, kReal);
    case Op::OpUConvert: return convert(in, kUnsigned, kUnsigned);
    case Op::OpSConvert: return convert(in, kSigned, kSigned);
    case Op::OpFConvert: return convert(in, kReal, kReal);
    case Op::OpSatConvertSToU: return convert(in, kSigned, kUnsigned);
    case Op::OpSatConvertUToS: return convert(in, kUnsigned, kSigned);
    case Op::OpQuantizeToF16: return quantize(in);
    case Op::OpBitcast: return bitcast(in, in.value(), in.result(kData));
    case Op::OpConvertPtrToU:
      return builder.CreateZExtOrTrunc(bitcast(in, in.value(kPointerOrHandle), builder.getInt64Ty()), in.result(kInteger));
    case Op::OpConvertUToPtr: return bitcast(in, in.integer(64), in.result(kPointerOrHandle));
    case Op::OpPtrCastToGeneric:
    case Op::OpGenericCastToPtr:
    case Op::OpPtrCastToCrossWorkgroupINTEL:
    case Op::OpCrossWorkgroupCastToPtrINTEL: return builder.CreateAddrSpaceCast(in.value(kPointer), in.result(kPointer));
    case Op::OpGenericCastToPtrExplicit: return cast_checked(in);
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace claro::compiler::spirv
